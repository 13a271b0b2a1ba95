#include "play/bridge/plugin_folders.hpp"

#include "data/regex.hpp"

namespace drover::play::bridge {

PluginFolders::PluginFolders(const settings::Settings& settings) {
  for (const auto& [kind, folders] : {std::pair{Kind::module, &settings.module_path},
                                      {Kind::module, &settings.more_module_folders},
                                      {Kind::module, &settings.action_plugin_path},
                                      {Kind::filter, &settings.filter_plugin_path},
                                      {Kind::test, &settings.test_plugin_path},
                                      {Kind::lookup, &settings.lookup_plugin_path},
                                      {Kind::vars, &settings.vars_plugin_path}}) {
    for (const fs::path& folder : *folders) read(kind, folder);
  }
}

bool PluginFolders::add(const fs::path& folder) {
  std::error_code missing;
  bool has_python = fs::is_directory(folder / "module_utils", missing);
  for (const auto& [kind, name] : {std::pair{Kind::module, "library"},
                                   {Kind::module, "action_plugins"},
                                   {Kind::filter, "filter_plugins"},
                                   {Kind::test, "test_plugins"},
                                   {Kind::lookup, "lookup_plugins"},
                                   {Kind::vars, "vars_plugins"}}) {
    if (!fs::is_directory(folder / name, missing)) continue;
    read(kind, folder / name);
    has_python = true;
  }
  return has_python;
}

bool PluginFolders::may_have(Kind kind, std::string_view name) const {
  constexpr std::string_view legacy = "ansible.legacy.";
  if (name.starts_with(legacy)) name.remove_prefix(legacy.size());
  const auto found = names_.find(kind);
  return found != names_.end() && found->second.contains(name);
}

void PluginFolders::read(Kind kind, const fs::path& folder) {
  static const data::Regex key(R"((\w+)(?:['"]\s*:|\s*=\s*[\w.]+\s*[,)]))");
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    const fs::path& file = entry.path();
    const bool is_plugin =
        file.extension() == ".py" ||
        (kind == Kind::module && (file.extension() == ".sh" || !file.has_extension()));
    if (!is_plugin || file.stem() == "__init__" || !entry.is_regular_file(missing)) continue;
    if (kind != Kind::filter && kind != Kind::test) {
      names_[kind].insert(file.stem());
      continue;
    }
    const std::string source = read_file(file);
    for (const data::RegexMatch& match : key.find_all(source))
      names_[kind].emplace(*match.groups[1]);
  }
}

}  // namespace drover::play::bridge
