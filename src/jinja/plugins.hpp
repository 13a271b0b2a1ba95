#pragma once

#include "jinja/functions.hpp"

namespace drover::jinja {

enum class PluginKind { filter, test, lookup };

/// The filters, tests and lookups that are not built in, and the places where they are found.
class Plugins {
 public:
  virtual ~Plugins() = default;

  /// Null if there is none. For a name that `is_built_in`, only the user's own plugins count.
  virtual const Function* find(PluginKind kind, std::string_view name, bool is_built_in) = 0;

  /// For one that was not found: what to install, or nothing if that would not help.
  virtual std::string remedy_for(PluginKind kind, std::string_view name) = 0;

  virtual void add_playbook_folder(const fs::path& folder) = 0;
  virtual void add_role_folder(const fs::path& folder) = 0;

  /// None if "namespace.name" is not installed.
  virtual std::optional<fs::path> collection_folder(const std::string& name) = 0;
};

}  // namespace drover::jinja
