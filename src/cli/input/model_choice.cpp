#include "cli/input/model_choice.hpp"

#include "base/text.hpp"
#include "cli/input/pass.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

std::optional<std::string> switched_model(const controller::Home& home) {
  if (!fs::exists(home.current_model_file())) return std::nullopt;
  const std::string name = trim(read_file(home.current_model_file()));
  return name.empty() ? std::nullopt : std::optional(name);
}

/// The variable that overrides `switch`, if one is set.
std::optional<std::string> overriding_variable() {
  Environment environment = current_environment();
  for (const char* variable : {"DROVER_MODEL", "JUJU_MODEL"}) {
    if (!environment[variable].empty()) return variable;
  }
  return std::nullopt;
}

/// Takes "PREFIX:" or the like off the front of `text`.
std::optional<std::string> take_prefix(std::string& text, char separator) {
  const std::size_t end = text.find(separator);
  if (end == std::string::npos) return std::nullopt;
  std::string prefix = text.substr(0, end);
  text.erase(0, end + 1);
  return prefix;
}

}  // namespace

Flag model_flag() {
  return {.names = "-m,--model", .value = "MODEL", .help = "the model, if not the current one"};
}

Flag controller_flag() {
  return {.names = "-c,--controller", .value = "NAME", .help = "the controller; always 'drover'"};
}

void check_controller_name(const std::optional<std::string>& name) {
  if (!name || *name == controller_name) return;
  throw Error(ErrorKind::not_found, "there is no controller '{}'", *name)
      .with_hint("a home has one controller, named '{}'; DROVER_HOME chooses the home",
                 controller_name);
}

void check_bootstrapped(const controller::Home& home) {
  if (home.access() || pass_in(home)) return;
  throw Error(ErrorKind::refused, "there is no controller in {}", home.root().string())
      .with_hint("start one with `drover bootstrap`, or with `drover up BUNDLE`");
}

std::string model_name_in(const std::string& reference) {
  std::string name = reference;
  check_controller_name(take_prefix(name, ':'));
  if (const auto user = take_prefix(name, '/'); user && *user != user_name) {
    throw Error(ErrorKind::not_found, "user '{}' owns no model", *user)
        .with_hint("every model belongs to '{}'", user_name);
  }
  wire::check_model_name(name);
  return name;
}

std::optional<std::string> current_model(const controller::Home& home) {
  const std::optional<std::string> variable = overriding_variable();
  if (!variable) return switched_model(home);
  try {
    return model_name_in(current_environment().at(*variable));
  } catch (Error& error) {
    error.add_frame("in $" + *variable);
    throw;
  }
}

std::string chosen_model(const Invocation& call) {
  if (const auto given = call.arguments.text("model")) return model_name_in(*given);
  if (const auto current = current_model(call.home)) return *current;
  check_bootstrapped(call.home);
  throw Error(ErrorKind::not_found, "there is no current model")
      .with_hint("choose one with `drover switch NAME`, or make one with `drover add-model NAME`");
}

void switch_to(Invocation& call, const std::string& model) {
  // Readable by all, since a controller in the foreground writes it as root.
  replace_file(call.home.current_model_file(), model + "\n", 0644);
  if (const auto variable = overriding_variable(); variable && current_model(call.home) != model) {
    call.console.remark("Note: ${} is set, so commands still use its model.", *variable);
  }
}

void forget_model(const controller::Home& home, const std::string& model) {
  if (switched_model(home) == model) fs::remove(home.current_model_file());
}

}  // namespace drover::cli
