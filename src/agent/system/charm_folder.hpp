#pragma once

#include "base/files.hpp"

namespace drover::agent {

/// A unit's own copy of its charm, and beside it a list of the files that came with the charm.
class CharmFolder {
 public:
  explicit CharmFolder(fs::path unit_folder) : unit_folder_(std::move(unit_folder)) {}

  fs::path path() const { return unit_folder_ / "charm"; }

  /// Empty until an installation has been completed.
  std::string id() const;

  /// Replaces the earlier charm's files, and leaves those that hooks made. It blocks. Cut short,
  /// it can be done again, with any charm.
  void install(const std::string& id, std::string_view archive) const;

 private:
  fs::path unit_folder_;
};

}  // namespace drover::agent
