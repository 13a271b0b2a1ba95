#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "play/actions/action.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::actions {

using data::Value;

namespace {

/// Takes an argument out, under whichever of its names it has.
Value take_argument(data::Dict& arguments, std::initializer_list<const char*> names) {
  Value found;
  for (const char* name : names) {
    if (found.is_none()) found = arguments.get(name);
    arguments.erase(name);
  }
  return found;
}

std::vector<std::string> group_names_in(const Value& given) {
  std::vector<std::string> names;
  const Value list = tasks::convert_setting("groups", given, modules::OptionType::list, given);
  for (const Value& entry : playbook::as_items(list)) {
    std::string name = trim(data::to_str(entry));
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

Work add_host(Step& step) {
  data::Dict variables = step.arguments;
  const Value given = take_argument(variables, {"name", "hostname", "host"});
  if (!data::is_truthy(given)) throw Error(ErrorKind::invalid, "add_host needs a 'name'");
  const auto groups = group_names_in(take_argument(variables, {"groupname", "groups", "group"}));

  const std::string address = data::to_str(given);
  std::string name = address;
  static const data::Regex with_port(R"((?:\[([^\]]+)\]|([^:\[\]]+)):([0-9]{1,5}))");
  if (const auto match = with_port.full_match(address)) {
    name = match->groups[1].value_or(match->groups[2].value_or(""));
    variables.set("ansible_ssh_port", parse_integer(match->groups[3].value_or("")).value_or(0));
  }

  const bool is_changed = step.run.options.inventory.add_host(name, groups, variables);
  return data::Dict{{"changed", is_changed},
                    {"add_host", data::Dict{{"host_name", name},
                                            {"groups", data::List(groups.begin(), groups.end())},
                                            {"host_vars", std::move(variables)}}}};
}

}  // namespace drover::play::actions
