#pragma once

#include "jinja/plugins.hpp"
#include "play/bridge/bridge.hpp"

namespace drover::play::bridge {

/// Filters, tests and lookups in Python.
class TemplatePlugins final : public jinja::Plugins {
 public:
  explicit TemplatePlugins(Bridge& bridge) : bridge_(bridge) {}

  const jinja::Function* find(jinja::PluginKind kind, std::string_view name,
                              bool is_built_in) override;
  std::string remedy_for(jinja::PluginKind kind, std::string_view name) override;
  void add_playbook_folder(const fs::path& folder) override { bridge_.add_playbook_folder(folder); }
  void add_role_folder(const fs::path& folder) override { bridge_.add_role_folder(folder); }
  std::optional<fs::path> collection_folder(const std::string& name) override {
    return bridge_.collection_folder(name);
  }

 private:
  data::Value run(Kind kind, const std::string& name, const jinja::Call& call);

  Bridge& bridge_;
  std::map<std::pair<Kind, std::string>, jinja::Function> functions_;
};

}  // namespace drover::play::bridge
