#include "inventory/sources.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "data/collections.hpp"
#include "data/regex.hpp"
#include "inventory/formats.hpp"

namespace drover::inventory {
namespace {

/// An INI line such as `web motd="a: b"` is YAML too, but makes no group.
bool has_groups(const data::Value& document) {
  return document.is_dict() &&
         (document.find("plugin") != nullptr ||
          std::ranges::any_of(document.as_dict(), [](const data::Dict::Entry& entry) {
            return entry.second.is_dict() || entry.second.is_none();
          }));
}

bool is_own_format(const std::string& name) {
  static const std::set<std::string_view> own{
      "host_list", "advanced_host_list", "script", "auto", "yaml", "ini", "toml"};
  return own.contains(data::without_core_collection(name));
}

class SourceReader {
 public:
  SourceReader(const settings::Settings& settings, data::Loader& loader, const data::Warn& warn,
               Plugins* plugins)
      : settings_(settings),
        loader_(loader),
        warn_(warn),
        plugins_(plugins),
        graph_(settings.merge_hashes) {}

  Graph read_all(const std::vector<std::string>& sources, const ReadModel& read_model) {
    for (const std::string& source : sources) {
      if (read_model && source.starts_with(model_prefix)) {
        add_model(source, read_model);
      } else {
        read(source);
      }
    }
    if (sources_read_.empty() && settings_.needs_some_inventory) {
      throw Error(ErrorKind::not_found, "No inventory was parsed").with_hint("name one with -i");
    }
    if (sources_read_.empty() && settings_.warns_of_no_inventory) {
      warn_("No inventory was parsed, only implicit localhost is available");
    }
    graph_.settle();
    return std::move(graph_);
  }

 private:
  void add_model(const std::string& source, const ReadModel& read_model) {
    Graph model(settings_.merge_hashes);
    read_model(source.substr(model_prefix.size()), model);
    graph_.absorb(model, source, {});
    sources_read_.push_back(source);
  }

  void read(const std::string& source) {
    const bool is_list = is_host_list(source);
    if (!is_list && fs::is_directory(source)) {
      for (const fs::path& entry : visible_entries(source)) {
        if (!is_ignored(entry.filename())) read(entry);
      }
      return;
    }
    if (source == "/etc/ansible/hosts" && !fs::exists(source)) return;
    Reading reading{settings_, loader_,      warn_, graph_, Graph(settings_.merge_hashes),
                    plugins_,  sources_read_};
    try {
      read_in_any_format(reading, source);
    } catch (const Error& error) {
      if (settings_.needs_every_inventory || error.kind() == ErrorKind::not_supported) throw;
      const std::string told = error.render();
      return warn_(fmt::format("Unable to parse {} as an inventory source: {}", source,
                               trim(told.substr(told.find(' ')))));
    }
    graph_.absorb(reading.graph, source,
                  is_list ? data::Value() : data::Value(fs::path(source).parent_path().string()));
    sources_read_.push_back(source);
  }

  /// The plugins that `enable_plugins` lists are tried before or after drover's own formats.
  void read_in_any_format(Reading& reading, const std::string& source) const {
    const std::vector<std::string>& formats = settings_.inventory_formats;
    const auto first_own = std::ranges::find_if(formats, is_own_format);
    const auto takes_it = [&](const std::string& plugin) {
      return !is_own_format(plugin) && read_plugin_inventory(reading, plugin, source);
    };
    if (std::any_of(formats.begin(), first_own, takes_it)) return;
    try {
      is_host_list(source) ? read_list(reading, source) : read_path(reading, source);
    } catch (const Error&) {
      reading.graph = Graph(settings_.merge_hashes);
      if (std::none_of(first_own, formats.end(), takes_it)) throw;
    }
  }

  void read_plugin_config(Reading& reading, const fs::path& file, const data::Value& plugin) const {
    require("auto");
    try {
      if (read_plugin_inventory(reading, plugin.as_string(), file)) return;
      throw Error(ErrorKind::invalid, "the plugin '{}' does not take this file", plugin.as_string())
          .with_hint("many want the file's name to end in their own, as in hosts.{}.yml",
                     split(plugin.as_string(), '.').back());
    } catch (Error& error) {
      throw std::move(error).at(plugin.origin().place());
    }
  }

  bool is_ignored(const std::string& name) const {
    return name == "group_vars" || name == "host_vars" || name == "vars_plugins" ||
           std::ranges::any_of(settings_.inventory_ignored_endings,
                               [&](const std::string& ending) { return name.ends_with(ending); }) ||
           std::ranges::any_of(settings_.inventory_ignored_patterns,
                               [&](const std::string& pattern) {
                                 return data::Regex(pattern).search(name).has_value();
                               });
  }

  bool allows(const std::string& format) const {
    return std::ranges::any_of(settings_.inventory_formats, [&](const std::string& name) {
      return data::without_core_collection(name) == format;
    });
  }

  void require(const std::string& format) const {
    if (!allows(format)) throw Error(ErrorKind::invalid, "enable_plugins does not list {}", format);
  }

  void read_list(Reading& reading, const std::string& list) const {
    if (!allows("advanced_host_list")) require("host_list");
    for (const std::string& item : split(list, ',')) {
      if (!trim(item).empty()) reading.add_hosts(Graph::ungrouped, trim(item), {});
    }
  }

  void read_path(Reading& reading, const fs::path& file) const {
    const std::string text = read_file(file);
    // On some mounts every file is executable.
    const bool is_program = text.starts_with("#!") || text.starts_with("\177ELF");
    if (is_program && allows("script")) {
      if (access(file.c_str(), X_OK) == 0) return read_script_inventory(reading, file);
      warn_(fmt::format("{} looks like a script, but is not executable", file.string()));
    }
    const std::string extension = to_lower(file.extension().string());
    const bool is_named_yaml = std::ranges::count(settings_.yaml_extensions, extension) > 0;
    if (is_named_yaml || extension.empty()) {
      const std::optional<data::Value> document = as_yaml(text, file, is_named_yaml);
      const data::Value* plugin = document ? document->find("plugin") : nullptr;
      if (plugin != nullptr && plugin->is_string())
        return read_plugin_config(reading, file, *plugin);
      if (document && allows("yaml")) return read_yaml_inventory(reading, *document);
    }
    const bool is_toml = extension == ".toml";
    require(is_toml ? "toml" : "ini");
    const bool is_secret = data::Vault::is_encrypted(text);
    const auto read_text = is_toml ? read_toml_inventory : read_ini_inventory;
    read_text(reading, file, is_secret ? loader_.vault()->decrypt(text) : text, is_secret);
    if (!is_secret) return;
    data::SecretMask& secrets = loader_.vault()->revealed();
    for (const Host& host : reading.graph.hosts()) secrets.add(host.variables);
    for (const Group& group : reading.graph.groups()) secrets.add(group.variables);
  }

  /// None if the text is more likely INI, which a file of any name may hold.
  std::optional<data::Value> as_yaml(const std::string& text, const fs::path& file,
                                     bool is_named_yaml) const {
    const auto has = [&](std::string_view pattern) {
      return data::Regex(pattern, {.multiline = true}).search(text).has_value();
    };
    try {
      data::Value document = loader_.parse(text, file);
      if (has_groups(document) || (is_named_yaml && document.is_dict())) return document;
    } catch (const Error&) {
      if (has(R"(^(---|[\w-]+:)\s*$)") || (is_named_yaml && !has(R"(^\[[\w:.-]+\])"))) throw;
    }
    return std::nullopt;
  }

  const settings::Settings& settings_;
  data::Loader& loader_;
  const data::Warn& warn_;
  Plugins* plugins_;
  Graph graph_;
  std::vector<std::string> sources_read_;
};

}  // namespace

bool is_host_list(const std::string& source) {
  return source.find(',') != source.npos && access(source.c_str(), F_OK) != 0;
}

std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

Graph read_sources(const std::vector<std::string>& sources, const settings::Settings& settings,
                   data::Loader& loader, const data::Warn& warn, Plugins* plugins,
                   const ReadModel& read_model) {
  return SourceReader(settings, loader, warn, plugins).read_all(sources, read_model);
}

}  // namespace drover::inventory
