#include "play/check/invocations.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "play/actions/python.hpp"
#include "play/actions/specs.hpp"
#include "play/actions/windows/catalog.hpp"

namespace drover::play::check {
namespace {

using data::Dict;
using data::Value;
using modules::ArgumentSpec;
using modules::Option;
using playbook::Names;

Names option_names_of(const ArgumentSpec& spec) {
  Names names;
  for (const Option& option : spec.options) {
    names.push_back(option.name);
    names.insert(names.end(), option.aliases.begin(), option.aliases.end());
  }
  return names;
}

/// `package` hands its options to the host's manager, and these are the usual ones.
Names options_of_package() {
  Names names{"use"};
  for (const char* manager : {"apt", "dnf"}) {
    const ArgumentSpec* spec = actions::spec_of_action(manager);
    if (spec != nullptr) std::ranges::copy(option_names_of(*spec), std::back_inserter(names));
  }
  return names;
}

/// Ansible's own tests hold these collections' documentation to their code.
bool has_full_documentation(const std::string& module) {
  return (module.starts_with("ansible.") && !module.starts_with("ansible.legacy.")) ||
         module.starts_with("community.");
}

class InvocationCheck {
 public:
  InvocationCheck(Inquiry& inquiry, const Viewpoint& viewpoint, const SurveyedTask& task)
      : inquiry_(inquiry),
        bridge_(inquiry.reading().options.bridge),
        viewpoint_(viewpoint),
        surveyed_(task),
        task_(*task.spec),
        collections_(actions::collections_of(task_)) {}

  std::string run() {
    if (task_.action == "meta") return "";
    if (!task_.action_template.is_none()) {
      inquiry_.report(Severity::note,
                      at_module({ErrorKind::invalid, "only a run knows this task's module"}),
                      "neither it nor its options were checked");
      return "module that only a run knows";
    }
    try {
      const actions::Action& action =
          actions::choose_action(bridge_, task_, task_.action, task_.written_action);
      return actions::runs_in_python(action) ? look_at_python() : look_at_native();
    } catch (const Error& error) {
      report_missing_module(at_module(error));
      return fmt::format("module {}, which is missing here", task_.written_action);
    }
  }

 private:
  Error at_module(Error error) const {
    return std::move(error).at(place_of_key(task_, task_.written_action));
  }

  const bridge::Finding& find_in_python() {
    return bridge_.find(bridge::Kind::module, task_.written_action, collections_);
  }

  void report_missing_module(const Error& error) {
    if (error.kind() != ErrorKind::not_supported) {
      return inquiry_.report(Severity::warning, error,
                             fmt::format("Ansible could not load '{}'", task_.written_action));
    }
    // A role for several systems may well keep it from every host of this play.
    if (windows::is_name_of_windows_module(task_.written_action) ||
        !find_in_python().remedy.empty())
      return inquiry_.report(Severity::warning, error);
    const bool is_short = task_.written_action.find('.') == std::string::npos;
    for (const std::string& collection : is_short ? collections_ : Names()) {
      if (collection == "ansible.builtin" || collection == "ansible.legacy") continue;
      if (bridge_.collection_folder(collection)) continue;
      return inquiry_.report(
          Severity::warning,
          Error(error).with_hint("if it is in {0}, run `ansible-galaxy collection install {0}`",
                                 collection));
    }
    inquiry_.report_unknown_plugin(Severity::error, error);
  }

  std::string look_at_python() {
    const std::string module = find_in_python().name;
    const std::optional<Names> options =
        bridge_.options_of_module(task_.written_action, collections_);
    if (options) {
      Names known = *options;
      known.emplace_back("_raw_params");
      report_unknown_options(
          known, has_full_documentation(module)
                     ? ""
                     : "see whether its code takes this, and add it to its documentation");
    }
    return "module " + module;
  }

  std::string look_at_native() {
    if (task_.action == "package") {
      report_unknown_options(options_of_package(), "it suits only a manager other than apt or dnf");
      return "";
    }
    const ArgumentSpec* spec = actions::spec_of_action(task_.action);
    if (spec == nullptr) return "";
    const Names known = option_names_of(*spec);
    const bool has_unknown = report_unknown_options(known, "");
    if (const std::optional<std::string> option = python_option(*spec)) {
      if (const bridge::Finding& found = find_in_python(); !found) {
        inquiry_.report(
            Severity::warning,
            at_module({ErrorKind::not_supported, "the option '{}' needs Ansible's own {}", *option,
                       task_.written_action}),
            found.remedy);
      }
      return fmt::format("option '{}' of {}", *option, task_.action);
    }
    look_at_values(*spec);
    // A misspelt option is most likely the one that is missing.
    if (!has_unknown) look_at_combinations(*spec);
    return "";
  }

  /// With a `doubt`, they are only warnings. Tells whether there were any.
  bool report_unknown_options(const Names& known, std::string_view doubt) {
    Names shown = known;
    std::erase_if(shown, [](const std::string& name) { return name.starts_with('_'); });
    bool has_any = false;
    for (const auto& [key, value] : task_.arguments) {
      const std::string name = data::to_str(key);
      if (jinja::has_templates(key) || playbook::is_among(name, known)) continue;
      has_any = true;
      const Error error = Error(ErrorKind::invalid, "{} has no {}option '{}'", task_.written_action,
                                doubt.empty() ? "" : "known ", name)
                              .with_nearest(name, shown);
      const bool may_be_omitted = value.is_string() && jinja::has_templates(value) &&
                                  value.as_string().find("omit") != std::string::npos;
      std::string advice(doubt);
      if (advice.empty() && may_be_omitted) advice = "the task fails once its value is not `omit`";
      const Severity severity = error_if(advice.empty());
      if (advice.empty() && error.hint().empty()) {
        advice = fmt::format("remove it, or see `ansible-doc {}`", task_.written_action);
      }
      inquiry_.report(severity, placed_in(error, key, task_), advice);
    }
    return has_any;
  }

  /// The first that is given, or may be, and that drover's own module lacks.
  std::optional<std::string> python_option(const ArgumentSpec& spec) const {
    for (const Option& option : spec.options) {
      for (const auto& [key, value] : option.needs_python ? given_for(option) : Dict()) {
        const auto guesses = viewpoint_.guess(surveyed_, Dict{{key, value}});
        const auto gives_it = [&](const Viewpoint::Guess& guess) {
          try {
            return modules::first_python_option(spec, guess.value.as_dict()).has_value();
          } catch (const Error&) {
            return true;
          }
        };
        if (guesses.empty() || std::ranges::any_of(guesses, gives_it)) return option.name;
      }
    }
    return std::nullopt;
  }

  /// The task's arguments under any of the option's names.
  Dict given_for(const Option& option) const {
    Dict given;
    for (const auto& [key, value] : task_.arguments) {
      if (key == option.name || playbook::is_among(data::to_str(key), option.aliases)) {
        given.set(key, value);
      }
    }
    return given;
  }

  std::optional<Error> fault_in(const ArgumentSpec& spec, const Dict& arguments) const {
    try {
      const modules::Arguments checked(task_.action, spec, arguments);
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  }

  void look_at_values(const ArgumentSpec& spec) {
    for (const Option& option : spec.options) {
      for (const auto& [key, value] : given_for(option)) {
        if (value.is_none() || jinja::has_templates(value)) continue;
        if (const std::optional<Error> fault = fault_in({.options = {option}}, {{key, value}})) {
          const Error error = Error(*fault).with_nearest(data::to_str(value), option.choices);
          inquiry_.report(Severity::error, placed_in(error, value.origin() ? value : key, task_),
                          error.hint().empty() ? "correct the value" : "");
        }
      }
    }
  }

  /// A template may come to `omit`, so it neither excludes another option nor is missing.
  void look_at_combinations(const ArgumentSpec& spec) {
    ArgumentSpec rivals{.exclusive = spec.exclusive};
    ArgumentSpec musts{.one_of = spec.one_of};
    Dict literal;
    Dict all;
    for (const Option& option : spec.options) {
      const Option untyped{.name = option.name, .type = modules::OptionType::raw};
      rivals.options.push_back(untyped);
      musts.options.push_back(untyped);
      musts.options.back().required = option.required;
      for (const auto& [key, value] : given_for(option)) {
        all.set(option.name, true);
        if (!jinja::has_templates(value)) literal.set(option.name, value);
      }
    }
    if (const std::optional<Error> fault = fault_in(rivals, literal)) {
      inquiry_.report(Severity::error, at_module(*fault), "keep one of them");
    }
    const bool may_get_more =
        !task_.argument_templates.empty() || !task_.module_defaults.empty() ||
        std::ranges::any_of(task_.arguments, jinja::has_templates, &Dict::Entry::first);
    if (const std::optional<Error> fault = fault_in(musts, all); fault && !may_get_more) {
      inquiry_.report(Severity::error, at_module(*fault),
                      fmt::format("add it under '{}'", task_.written_action));
    }
  }

  Inquiry& inquiry_;
  bridge::Bridge& bridge_;
  const Viewpoint& viewpoint_;
  const SurveyedTask& surveyed_;
  const playbook::TaskSpec& task_;
  Names collections_;
};

}  // namespace

std::string check_invocation(Inquiry& inquiry, const Viewpoint& viewpoint,
                             const SurveyedTask& task) {
  return InvocationCheck(inquiry, viewpoint, task).run();
}

}  // namespace drover::play::check
