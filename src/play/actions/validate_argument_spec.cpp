#include <algorithm>
#include "base/text.hpp"
#include "data/python.hpp"
#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::actions {

using data::Dict;
using data::Value;
using modules::OptionType;

namespace {

std::vector<std::string> spec_names(const Value& list) {
  std::vector<std::string> names;
  for (const Value& name : playbook::as_items(list)) names.push_back(data::to_str(name));
  return names;
}

OptionType spec_type(const Value& name) {
  static const std::map<std::string, OptionType> types{
      {"bits", OptionType::string}, {"bool", OptionType::flag},   {"bytes", OptionType::string},
      {"dict", OptionType::dict},   {"float", OptionType::real},  {"int", OptionType::integer},
      {"json", OptionType::raw},    {"jsonarg", OptionType::raw}, {"list", OptionType::list},
      {"path", OptionType::string}, {"raw", OptionType::raw},     {"str", OptionType::string}};
  const std::string text = name.is_none() ? "str" : data::to_str(name);
  const auto found = types.find(text);
  if (found != types.end()) return found->second;
  throw Error(ErrorKind::invalid, "the argument spec has the unknown type '{}'", text)
      .with_nearest(text, keys_of(types));
}

/// Collects all that is wrong with one level of arguments, and with those inside them.
class SpecCheck {
 public:
  SpecCheck(const jinja::Templar& templar, std::vector<std::string>& faults, std::string within)
      : templar_(templar), faults_(faults), within_(std::move(within)) {}

  /// `rules` holds `required_if` and its like.
  void check(const Dict& options, const Dict& given, const Dict& rules) {
    Dict values;
    std::vector<std::string> missing;
    std::vector<std::string> known;
    for (const auto& [key, written] : options) {
      const std::string name = data::to_str(key);
      const Dict option = written.is_none() ? Dict() : written.as_dict();
      std::vector<std::string> names = spec_names(option.get("aliases"));
      names.insert(names.begin(), name);
      known.insert(known.end(), names.begin(), names.end());
      for (const std::string& alias : names)
        if (const Value* value = given.find(alias)) values.set(name, *value);
      if (!values.contains(name) && data::is_truthy(field(option, "required")))
        missing.push_back(name);
    }
    std::ranges::sort(missing);
    if (!missing.empty()) add("missing required arguments: " + join(missing, ", "));
    for (const auto& [name, value] : values)
      if (const Value option = options.get(name.as_string()); option.is_dict())
        check_value(name.as_string(), option.as_dict(), value);
    check_rules(rules, values);
    check_unknown(given, std::move(known));
  }

 private:
  Value field(const Dict& option, std::string_view name) const {
    return templar_.evaluate(option.get(name));
  }

  void add(const std::string& fault) {
    faults_.push_back(within_.empty() ? fault : fmt::format("{} found in {}", fault, within_));
  }

  std::optional<Value> converted(const std::string& name, const Value& value, const Value& type) {
    const OptionType wanted = spec_type(type);
    try {
      if (value.is_none() && wanted == OptionType::list)
        throw Error(ErrorKind::invalid, "unable to convert to list");
      return modules::convert_option(value, wanted);
    } catch (const Error& error) {
      add(fmt::format("argument '{}' is of type {} and we were {}", name, value.type_name(),
                      error.message()));
      return std::nullopt;
    }
  }

  void check_value(const std::string& name, const Dict& option, const Value& given) {
    if (given.is_none() && !data::is_truthy(field(option, "required"))) return;
    const Value type = field(option, "type");
    const std::optional<Value> value = converted(name, given, type);
    if (!value) return;
    if (type != "list") return check_element(name, option, *value);
    const Value elements = field(option, "elements");
    for (const Value& item : value->as_list())
      if (const auto element = converted(name, item, elements.is_none() ? "raw" : elements))
        check_element(name, option, *element);
  }

  void check_element(const std::string& name, const Dict& option, const Value& value) {
    if (const Value choices = field(option, "choices"); choices.is_list()) {
      const auto fits = [&](const Value& choice) {
        // YAML reads a bare `yes` as True, which a string option has as "True".
        const bool is_flag = value == "True" || value == "False";
        return choice == value || data::to_str(choice) == data::to_str(value) ||
               (is_flag && data::to_flag(choice) == data::to_flag(value));
      };
      if (std::ranges::none_of(choices.as_list(), fits))
        add(fmt::format(
            "value of {} must be one of: {}, got: {}", name, join(spec_names(choices), ", "),
            data::is_truthy(field(option, "no_log")) ? "(hidden)" : data::to_str(value)));
    }
    if (const Value inner = option.get("options"); inner.is_dict() && value.is_dict())
      SpecCheck(templar_, faults_, within_.empty() ? name : within_ + " -> " + name)
          .check(inner.as_dict(), value.as_dict(), option);
  }

  static std::size_t count_given(const Value& names, const Dict& values) {
    return static_cast<std::size_t>(std::ranges::count_if(
        spec_names(names), [&](const std::string& name) { return values.contains(name); }));
  }

  static bool lacks_some(const Value& names, const Dict& values) {
    return count_given(names, values) < playbook::as_items(names).size();
  }

  static std::string listed(const Value& names) { return join(spec_names(names), ", "); }

  void check_required_if(const data::List& rule, const Dict& values) {
    if (rule.size() < 3) throw Error(ErrorKind::invalid, "'required_if' needs three parts");
    if (values.get(data::to_str(rule[0])) != rule[1]) return;
    const bool needs_one = rule.size() > 3 && data::is_truthy(rule[3]);
    if (needs_one ? count_given(rule[2], values) == 0 : lacks_some(rule[2], values))
      add(fmt::format("{} is {} but {} of the following are missing: {}", data::to_str(rule[0]),
                      data::to_str(rule[1]), needs_one ? "any" : "all", listed(rule[2])));
  }

  void check_rules(const Dict& rules, const Dict& values) {
    for (const Value& names : playbook::as_items(field(rules, "mutually_exclusive")))
      if (count_given(names, values) > 1)
        add("parameters are mutually exclusive: " + join(spec_names(names), "|"));
    for (const Value& names : playbook::as_items(field(rules, "required_one_of")))
      if (count_given(names, values) == 0)
        add("one of the following is required: " + listed(names));
    for (const Value& names : playbook::as_items(field(rules, "required_together")))
      if (count_given(names, values) > 0 && lacks_some(names, values))
        add("parameters are required together: " + listed(names));
    for (const Value& rule : playbook::as_items(field(rules, "required_if")))
      check_required_if(rule.as_list(), values);
    if (const Value needs = field(rules, "required_by"); needs.is_dict())
      for (const auto& [name, names] : needs.as_dict())
        if (count_given(name, values) > 0 && lacks_some(names, values))
          add(fmt::format("missing parameter(s) required by '{}': {}", data::to_str(name),
                          listed(names)));
  }

  void check_unknown(const Dict& given, std::vector<std::string> known) {
    std::vector<std::string> unknown;
    for (const auto& [name, value] : given)
      if (std::ranges::count(known, data::to_str(name)) == 0) unknown.push_back(data::to_str(name));
    std::ranges::sort(known);
    if (!unknown.empty())
      add(fmt::format("{}. Supported parameters include: {}.", join(unknown, ", "),
                      join(known, ", ")));
  }

  const jinja::Templar& templar_;
  std::vector<std::string>& faults_;
  std::string within_;
};

}  // namespace

const modules::ArgumentSpec& role_validation_spec() {
  static const modules::ArgumentSpec spec{
      .options = {{.name = "argument_spec", .type = OptionType::raw, .required = true},
                  {.name = "provided_arguments", .type = OptionType::dict, .fallback = Dict()},
                  {.name = "validate_args_context", .type = OptionType::dict, .fallback = Dict()}}};
  return spec;
}

Work validate_argument_spec(Step& step) {
  const modules::Arguments args = step.checked_by(role_validation_spec());
  // A spec's descriptions and defaults often show templates that are not meant to be evaluated.
  Value options = args.value("argument_spec");
  if (!options.is_dict()) options = step.templar.evaluate(options);

  Dict given;
  for (const auto& [name, option] : options.as_dict())
    if (const auto value = step.templar.variable(data::to_str(name));
        value && !jinja::is_omit(*value))
      given.set(name, *value);
  given.update(args.value("provided_arguments").as_dict());

  std::vector<std::string> faults;
  SpecCheck(step.templar, faults, "").check(options.as_dict(), given, {});
  Dict result{{"validate_args_context", args.value("validate_args_context")},
              {"msg", "The arg spec validation passed"}};
  if (!faults.empty())
    result.update({{"failed", true},
                   {"msg", "Validation of arguments failed:\n" + join(faults, "\n")},
                   {"argument_spec_data", options},
                   {"argument_errors", data::List(faults.begin(), faults.end())}});
  return result;
}

}  // namespace drover::play::actions
