#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "data/python.hpp"
#include "play/actions/windows/catalog.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::windows {
namespace {

/// Each subset of powershell/setup.ps1, with the group that it is in.
const std::map<std::string, std::string>& windows_fact_groups() {
  static const std::map<std::string, std::string> groups{{"all_ipv4_addresses", "network"},
                                                         {"all_ipv6_addresses", "network"},
                                                         {"bios", "hardware"},
                                                         {"date_time", "min"},
                                                         {"distribution", "min"},
                                                         {"env", "min"},
                                                         {"memory", "hardware"},
                                                         {"platform", "min"},
                                                         {"powershell_version", "min"},
                                                         {"processor", "hardware"},
                                                         {"uptime", "hardware"},
                                                         {"user", "min"},
                                                         {"windows_domain", "network"}};
  return groups;
}

void require_windows_subset(const std::string& name) {
  std::set<std::string> known{"all"};
  for (const auto& [subset, group] : windows_fact_groups()) known.insert({subset, group});
  if (known.contains(name)) return;
  throw Error(ErrorKind::not_supported, "drover gathers no subset '{}' on Windows", name)
      .with_nearest(name, {known.begin(), known.end()});
}

/// The most exact word about a subset decides: its own name, then its group's, then "all".
data::List chosen_windows_subsets(const std::vector<std::string>& words) {
  for (const std::string& word : words)
    if (!word.starts_with('!')) require_windows_subset(word);
  const auto verdict_on = [&](const std::string& name, bool fallback) {
    if (std::ranges::count(words, name) > 0) return true;
    return fallback && std::ranges::count(words, "!" + name) == 0;
  };
  const bool only_excludes =
      std::ranges::all_of(words, [](const std::string& word) { return word.starts_with('!'); });
  const bool takes_all = verdict_on("all", only_excludes);

  data::List chosen;
  for (const auto& [subset, group] : windows_fact_groups())
    if (verdict_on(subset, verdict_on(group, takes_all || group == "min")))
      chosen.emplace_back(subset);
  return chosen;
}

}  // namespace

actions::Work setup(actions::Step& step) {
  using enum modules::OptionType;
  static const modules::ArgumentSpec spec{
      .options = {{.name = "gather_subset", .type = list, .fallback = "all", .elements = string},
                  {.name = "gather_timeout", .type = integer, .fallback = 10},
                  {.name = "parallel", .type = flag},  // For several modules, and there is one.
                  {.name = "fact_path"},
                  {.name = "filter", .type = raw}}};
  const modules::Arguments args = step.checked_by(spec);
  for (const char* option : {"fact_path", "filter"}) {
    if (!data::is_truthy(args.value(option))) continue;
    throw Error(ErrorKind::not_supported, "drover gathers facts on Windows without '{}'", option)
        .with_hint("leave it out; 'gather_subset' narrows the facts, and set_fact adds your own");
  }
  for (const data::Value& module :
       playbook::as_items(step.target_variable("ansible_facts_modules"))) {
    const std::string name = data::to_str(module);
    if (step.action == "gather_facts" && name != "smart" &&
        tasks::short_plugin_name(name) != "setup")
      throw missing_on_windows(name);
  }

  data::Dict arguments = args.values();
  arguments.set("subsets", chosen_windows_subsets(args.texts("gather_subset")));
  return step.call("setup", std::move(arguments));
}

}  // namespace drover::play::windows
