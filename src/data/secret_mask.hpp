#pragma once

#include <map>
#include <set>

#include "data/value.hpp"

namespace drover::data {

/// Remembers secrets, and puts asterisks in their place in whatever is about to be shown.
class SecretMask {
 public:
  /// Shorter text would be found by chance in most output.
  static constexpr std::size_t shortest_secret = 4;

  /// Each string and integer in the value, but no key. Each line of a string is a secret of its
  /// own, since output splits and indents them.
  void add(const Value& secrets);

  bool is_empty() const { return by_beginning_.empty(); }
  bool finds_any_in(std::string_view text) const;

  std::string hide_in_text(std::string_view text) const;

  /// At any depth. Keys stay as they are, since outputs look fields up by them.
  Value hide_in(const Value& value) const;
  Error hide_in(Error error) const;

 private:
  void add_line(const std::string& line);

  /// The size of the longest secret that the text begins with, or 0.
  std::size_t secret_at(std::string_view text) const;

  std::map<std::string, std::set<std::string>, std::less<>> by_beginning_;
};

}  // namespace drover::data
