#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace drover::cli {

/// Among the flags when drover was started under the name `juju`.
constexpr const char* juju_name_key = "as juju";

/// A parsed command line. Flags go by their first long name, without the dashes.
struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>> flags;  ///< Only those given, with their values.
  std::set<std::string> turned_off;  ///< Switches that were given as `--flag=false`.

  bool has(const std::string& flag) const { return flags.contains(flag); }
  std::optional<std::string> text(const std::string& flag) const;
  std::optional<Duration> duration(const std::string& flag) const;

  /// Throws `invalid` unless it is a whole number, and `least` or more.
  std::optional<int> count(const std::string& flag, int least) const;

  /// Every value of a repeated flag.
  std::vector<std::string> values(const std::string& flag) const;

  /// Likewise, and with each value split at its commas.
  std::vector<std::string> list(const std::string& flag) const;

  /// Throws `invalid` if more than one of these was given.
  void allow_one_of(const std::vector<std::string>& rivals) const;
};

}  // namespace drover::cli
