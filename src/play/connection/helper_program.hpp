#pragma once

#include <map>

#include "base/files.hpp"

namespace drover::play {

/// `drover-helper` for each architecture that this installation has, and how it gets to a host.
class HelperProgram {
 public:
  /// The folder has one for each architecture, named as `uname -m` does.
  explicit HelperProgram(fs::path folder) : folder_(std::move(folder)) {}

  /// The one that runs on this host.
  fs::path native() const;

  /// Shell text that ends by running the helper. It prints lines that start with the mark:
  ///
  ///     ready PATH        the helper runs, and frames follow
  ///     send ARCH         it is not there yet: write `bytes(ARCH)`
  ///     failed REASON
  ///
  /// `known_copy` is tried first, if it is given.
  std::string preamble(const std::string& mark, const std::string& remote_tmp,
                       const std::string& known_copy = "");

  const std::string& bytes(const std::string& architecture);

 private:
  struct Build {
    std::string bytes;
    std::string hash;
  };
  const std::map<std::string, Build>& builds();

  fs::path folder_;
  std::map<std::string, Build> builds_;
};

}  // namespace drover::play
