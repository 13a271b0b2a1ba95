#include <algorithm>
#include "data/python.hpp"
#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::actions {

namespace {

std::string as_group_name(const data::Value& value) {
  std::string name = data::to_str(value);
  std::ranges::replace(name, ' ', '-');
  return name;
}

}  // namespace

const modules::ArgumentSpec& group_by_spec() {
  static const modules::ArgumentSpec spec{
      .options = {{.name = "key", .required = true},
                  {.name = "parents", .type = modules::OptionType::raw, .fallback = "all"}}};
  return spec;
}

Work group_by(Step& step) {
  const modules::Arguments args = step.checked_by(group_by_spec());
  const std::string group = as_group_name(args.value("key"));
  std::vector<std::string> parents;
  for (const data::Value& parent : playbook::as_items(args.value("parents")))
    parents.push_back(as_group_name(parent));
  return data::Dict{{"changed", step.run.options.inventory.add_to_group(step.host, group, parents)},
                    {"add_group", group},
                    {"parent_groups", data::List(parents.begin(), parents.end())}};
}

}  // namespace drover::play::actions
