#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// An archive on Launchpad, which `apt_repository` is given as "ppa:OWNER/NAME".
class Ppa {
 public:
  static bool is_meant_by(std::string_view repo) { return repo.starts_with("ppa:"); }

  /// From the call's `repo` and `codename`; without the latter, for this host's release.
  explicit Ppa(Context& context);

  std::string source() const;

  /// For its file, without ".list".
  std::string list_name() const;

  /// Asks Launchpad which key signs it, and has apt trust that one.
  void trust() const;

 private:
  Context& context_;
  std::string owner_;
  std::string name_;
  std::string codename_;
};

}  // namespace drover::modules
