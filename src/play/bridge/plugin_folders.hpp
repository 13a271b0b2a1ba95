#pragma once

#include <set>

#include "settings/settings.hpp"

namespace drover::play::bridge {

enum class Kind { module, filter, test, lookup, vars };

/// What the user's own folders of plugins hold, as far as that shows without starting Python.
class PluginFolders {
 public:
  explicit PluginFolders(const settings::Settings& settings);

  /// A playbook's or a role's folder. Tells whether it has any Python.
  bool add(const fs::path& folder);

  /// A module or lookup is known by its file. A filter or test is a key in some file, so for those
  /// this may say yes wrongly.
  bool may_have(Kind kind, std::string_view name) const;
  bool has_any(Kind kind) const { return names_.contains(kind); }

 private:
  void read(Kind kind, const fs::path& folder);

  std::map<Kind, std::set<std::string, std::less<>>> names_;
};

}  // namespace drover::play::bridge
