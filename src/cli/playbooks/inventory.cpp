#include <algorithm>
#include <set>
#include <unordered_set>

#include "cli/playbooks/commands.hpp"
#include "cli/playbooks/flags.hpp"
#include "cli/playbooks/session.hpp"
#include "data/entry_order.hpp"
#include "data/formats.hpp"

namespace drover::cli {
namespace {

using data::Dict;
using data::Value;

/// Vault values stay encrypted, and text that is no template stays so when it is read back.
Value with_json_tags(const Value& value) {
  if (const auto* secret = value.object_of<data::EncryptedText>()) {
    return Dict{{"__ansible_vault", secret->ciphertext()}};
  }
  if (value.is_string() && !value.is_trusted()) {
    const std::string& text = value.as_string();
    const bool could_be_template = text.find("{{") != text.npos || text.find("{%") != text.npos ||
                                   text.find("{#") != text.npos;
    return could_be_template ? Dict{{"__ansible_unsafe", value}} : value;
  }
  if (value.is_list()) {
    data::List items;
    for (const Value& item : value.as_list()) items.push_back(with_json_tags(item));
    return items;
  }
  if (!value.is_dict()) return value;
  Dict entries;
  for (const auto& [key, item] : value.as_dict()) entries.set(key, with_json_tags(item));
  return entries;
}

/// Without the decrypting that printing would do.
Value without_secrets(const Value& value) {
  return value.is_string() ? value : with_json_tags(value);
}

class InventoryListing {
 public:
  explicit InventoryListing(PlaybookSession& session)
      : session_(session),
        inventory_(session.inventory()),
        exports_(session.settings().exports_inventory),
        hosts_(inventory_.hosts_matching("all")),
        within_limit_(hosts_.begin(), hosts_.end()) {}

  Dict host_variables(const std::string& host) {
    if (exports_) return inventory_.own_variables_of_host(host);
    const bool merge = session_.settings().merge_hashes;
    const inventory::Layers& layers = inventory_.variables_of(host);
    Dict variables;
    for (std::size_t at = 0; at + 1 < layers.size(); ++at) {
      variables = data::combine_variables(variables, layers[at].as_dict(), merge);
    }
    return data::combine_variables(variables, session_.extra(), merge);
  }

  /// As an inventory script prints it.
  Dict flat() {
    Dict listing;
    const Value groups = inventory_.groups();
    for (const auto& [name, members] : groups.as_dict()) {
      const auto [hosts, children] = outline(name.as_string());
      Dict group = exported(name.as_string());
      if (!hosts.empty()) group.set("hosts", data::List(hosts.begin(), hosts.end()));
      if (!children.empty()) group.set("children", data::List(children.begin(), children.end()));
      if (!group.empty()) listing.set(name, std::move(group));
    }
    Dict by_host;
    for (const std::string& host : hosts_) {
      if (Dict variables = host_variables(host); !variables.empty())
        by_host.set(host, std::move(variables));
    }
    listing.set("_meta", Dict{{"hostvars", std::move(by_host)}, {"profile", "inventory_legacy"}});
    return listing;
  }

  /// As a YAML inventory has it. Each host and group is spelled out where it first comes.
  Dict nested(const std::string& name) {
    if (!shown_groups_.insert(name).second) return {};
    const auto [hosts, children] = outline(name);
    Dict below;
    for (const std::string& child : children) {
      const bool is_repeat = shown_groups_.contains(child);
      if (Dict inner = nested(child); is_repeat || !inner.empty())
        below.set(child, std::move(inner));
    }
    Dict members;
    for (const std::string& host : hosts) {
      members.set(host, shown_hosts_.insert(host).second ? host_variables(host) : Dict{});
    }
    Dict group = exported(name);
    if (!below.empty()) group.set("children", std::move(below));
    if (!members.empty()) group.set("hosts", std::move(members));
    return group;
  }

  std::string graph(const std::string& name, bool with_variables, std::size_t depth = 0) {
    const auto [hosts, children] = outline(name);
    std::string text = branch(depth, fmt::format("@{}:", name));
    for (const std::string& child : children) text += graph(child, with_variables, depth + 1);
    for (const std::string& host : hosts) {
      text += branch(depth + 1, host);
      if (with_variables) text += leaves(depth + 2, host_variables(host));
    }
    if (with_variables) text += leaves(depth + 1, inventory_.own_variables_of_group(name));
    return text;
  }

 private:
  inventory::Inventory::GroupOutline outline(const std::string& group) const {
    inventory::Inventory::GroupOutline found = inventory_.outline_of(group);
    std::erase_if(found.hosts, [&](const std::string& host) {
      return group == "all" || !within_limit_.contains(host);
    });
    return found;
  }

  Dict exported(const std::string& group) {
    const Dict variables = exports_ ? inventory_.own_variables_of_group(group) : Dict{};
    return variables.empty() ? Dict{} : Dict{{"vars", variables}};
  }

  static std::string branch(std::size_t depth, const std::string& label) {
    std::string line;
    for (std::size_t level = 0; level < depth; ++level) line += "  |";
    return fmt::format("{}{}{}\n", line, depth > 0 ? "--" : "", label);
  }

  static std::string leaves(std::size_t depth, const Dict& variables) {
    std::string text;
    for (const Dict::Entry* entry : data::entries_in_order(variables, true)) {
      text += branch(depth, fmt::format("{{{} = {}}}", data::to_str(entry->first),
                                        data::to_str(without_secrets(entry->second))));
    }
    return text;
  }

  PlaybookSession& session_;
  inventory::Inventory& inventory_;
  bool exports_;
  std::vector<std::string> hosts_;
  std::unordered_set<std::string> within_limit_;
  std::set<std::string> shown_groups_;
  std::set<std::string> shown_hosts_;
};

std::string inventory_text(const Arguments& arguments, PlaybookSession& session) {
  InventoryListing listing(session);
  if (arguments.has("graph")) {
    return printable(listing.graph(arguments.operands.empty() ? "all" : arguments.operands[0],
                                   arguments.has("vars")));
  }
  const bool as_yaml = arguments.has("yaml");
  Dict document;
  if (const std::optional<std::string> pattern = arguments.text("host")) {
    const std::vector<std::string> hosts = session.inventory().hosts_matching(*pattern, false);
    if (hosts.size() != 1) {
      throw Error(ErrorKind::invalid, "--host needs a single valid host, but '{}' matches {}",
                  *pattern, hosts.size());
    }
    document = listing.host_variables(hosts[0]);
  } else {
    document = as_yaml ? Dict{{"all", listing.nested("all")}} : listing.flat();
  }
  if (as_yaml) return data::write_yaml(document, {.flow = false});
  return data::write_json(with_json_tags(document),
                          {.indent = 4, .sort_keys = true, .ascii_only = false}) +
         "\n";
}

Task<void> run_inventory(Invocation& call) {
  const Arguments& arguments = call.arguments;
  const settings::Settings settings = settings_of(call);
  if (arguments.flags.count("list") + arguments.flags.count("host") +
          arguments.flags.count("graph") !=
      1) {
    call.exit_status = exit_bad_options;
    throw Error(ErrorKind::invalid, "give one of --list, --host and --graph");
  }
  PlaybookSession session(call, settings, DisplayOptions::Style::tasks);
  if (!settings.playbook_dir.empty()) {
    session.inventory().set_playbook_folder(settings.playbook_dir);
  } else if (!settings.exports_inventory) {
    session.inventory().set_playbook_folder(fs::current_path());
  }
  const std::string text = inventory_text(arguments, session);
  if (const std::optional<std::string> file = arguments.text("output")) {
    write_file(*file, text);
  } else {
    call.console.print(text);
  }
  co_return;
}

}  // namespace

CommandSpec inventory_command() {
  return {
      .name = "inventory",
      .operands = {"[GROUP]", 0, 1},
      .summary = "Show an inventory, as ansible-inventory does",
      .examples = {"drover inventory -i hosts --graph", "drover inventory -i hosts --host web1"},
      .flags = with_inventory_flags(
          {{.names = "--list", .help = "show every group and host"},
           {.names = "--host", .value = "HOST", .help = "show one host's variables"},
           {.names = "--graph", .help = "draw the groups, or GROUP, as a tree"},
           {.names = "--vars", .help = "with --graph, show variables too"},
           {.names = "-y,--yaml", .help = "write YAML instead of JSON"},
           {.names = "--export", .help = "leave each group's variables with the group"},
           {.names = "--output", .value = "FILE", .help = "write to this file"},
           {.names = "--playbook-dir",
            .value = "FOLDER",
            .help = "where more group_vars and host_vars are"},
           unsupported("--toml", "use --yaml, or the default of JSON")}),
      .run = run_inventory};
}

}  // namespace drover::cli
