#pragma once

#include "charm/contents.hpp"
#include "role/packing/python.hpp"

namespace drover::role::packing {

/// The user's files, each at its place in the charm. Roles and collections are on a unit's search
/// paths, and the rest keep their positions from each other.
class Cargo {
 public:
  /// `withheld` are left out, with a warning.
  Cargo(Study& study, const PythonNeeds& python, std::vector<fs::path> withheld, data::Warn warn);

  const charm::Contents& contents() const { return contents_; }

  /// The name by which a unit finds the role.
  std::string name_of(const playbook::Role& role) const;

  /// Where a packed file is in the charm, and the reverse.
  fs::path place_of(const fs::path& file) const;
  fs::path source_of(const std::string& member) const;

  /// Where `Study::folder` is in the charm.
  fs::path play_folder() const { return mirrored(study_.folder()); }

  /// Throws if another file is there.
  void add(const fs::path& place, charm::Member member);

 private:
  void sort_roles();
  void choose_mirror(const std::set<fs::path>& files);
  fs::path mirrored(const fs::path& file) const;
  fs::path place_of_role(const playbook::Role& role) const;
  bool is_packed_whole(const fs::path& file) const;

  void add_path(const fs::path& source, const fs::path& place,
                const charm::MemberFilter& is_wanted = nullptr);
  void add_role(const playbook::Role& role);
  void add_idle_role(const playbook::Role& role);
  void add_collection(const std::string& name, const fs::path& folder);
  void add_configured_plugins();
  bool may_leave(const fs::path& file) const;

  Study& study_;
  std::vector<fs::path> withheld_;
  data::Warn warn_;

  /// By their names and folders, for an order that is always the same.
  std::map<std::pair<std::string, fs::path>, SharedRole> roles_;
  std::set<SharedRole> idle_roles_;  ///< Those of them that only plays for other hosts have.
  std::map<std::string, fs::path> collections_;

  fs::path project_;  ///< The deepest folder that holds all else.
  fs::path mirror_;   ///< Where that is in the charm.
  charm::Contents contents_;
  std::map<fs::path, fs::path> sources_;  ///< Of what was added whole, by its place.
};

}  // namespace drover::role::packing
