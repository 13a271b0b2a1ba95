#pragma once

#include <map>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"

namespace drover::play {

/// `drover-helper` or `drover-agent` for each architecture that this installation has, and how it
/// gets to a host.
class HelperProgram {
 public:
  /// The folder has one for each architecture, named as `uname -m` does. `flag` is what
  /// makes the program serve modules, if that is not all that it does.
  HelperProgram(fs::path folder, std::string name, std::string flag = "")
      : folder_(std::move(folder)), name_(std::move(name)), flag_(std::move(flag)) {}

  /// The running program, which is there for this host's architecture alone.
  static HelperProgram this_program(std::string flag);

  const std::string& name() const { return name_; }

  /// The one that runs on this host.
  fs::path native() const;
  std::vector<std::string> native_words(const std::string& mark, const fs::path& scratch) const;

  /// Shell text that ends by running the helper. It prints lines that start with the mark:
  ///
  ///     ready PATH        the helper runs, and frames follow
  ///     send ARCH         it is not there yet: write `bytes(ARCH)`
  ///     lacking SYSTEM    there is none for what `uname -sm` says: see `refusal`
  ///     failed REASON
  ///
  /// A copy beside `neighbour`, the path of a running helper, saves sending one.
  std::string preamble(const std::string& mark, const std::string& remote_tmp,
                       const fs::path& neighbour = {});

  std::shared_ptr<const std::string> bytes(const std::string& architecture);

  /// For a system that drover has no such program for, an error that `lacks_helper`. For one whose
  /// program was not built, a `disconnected` that says how to build it.
  Error refusal(const std::string& system) const;

 private:
  struct Build {
    std::shared_ptr<const std::string> bytes;
    std::string hash;
  };
  const std::map<std::string, Build>& builds();

  fs::path folder_;
  std::string name_;
  std::string flag_;
  bool is_alone_ = false;  ///< It lies in the folder itself.
  std::map<std::string, Build> builds_;
};

/// Whether no helper can run on the host, so that nothing was done there. The error's message
/// completes "it needs Python, since".
bool lacks_helper(const Error& error);

template <typename T>
bool lacks_helper(const Outcome<T>& outcome) {
  return !outcome.ok() && lacks_helper(outcome.error());
}

/// Quoted for a shell, but for a leading "~/" or "$HOME/".
std::string remote_path_word(const std::string& path);

}  // namespace drover::play
