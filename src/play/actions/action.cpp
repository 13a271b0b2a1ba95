#include "play/actions/action.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/catalog.hpp"
#include "play/actions/windows/catalog.hpp"

namespace drover::play::actions {

using data::Dict;
using data::Value;

namespace {

Work call_module(Step& step) {
  return step.call(step.action, step.arguments);
}

Work call_module_with_python(Step& step) {
  modules::Call call = step.call(step.action, step.arguments);
  add_python(step, call);
  return call;
}

/// The caller loads what is included, and checks the arguments.
Work ask_for_include(Step& step) {
  step.effects.include = step.arguments;
  Dict result{{"include_args", step.arguments}};
  for (const char* name : {"_raw_params", "file"})
    if (const Value* file = step.arguments.find(name)) result.set("include", *file);
  return result;
}

const std::map<std::string, Action>& all_actions() {
  static const std::map<std::string, Action> table = [] {
    std::map<std::string, Action> known{
        {"add_host", {.prepare = add_host}},
        {"assemble", {.prepare = assemble, .reaches_host = true}},
        {"assert", {.prepare = assert_that}},
        {"async_status", {.prepare = async_status, .reaches_host = true}},
        {"copy", {.prepare = copy, .reaches_host = true}},
        {"debug", {.prepare = debug}},
        {"fail", {.prepare = fail}},
        {"fetch", {.prepare = fetch, .reaches_host = true}},
        {"gather_facts", {.prepare = gather_facts, .reaches_host = true, .can_be_a_job = true}},
        {"group_by", {.prepare = group_by}},
        {"include_role", {.prepare = ask_for_include}},
        {"include_tasks", {.prepare = ask_for_include}},
        {"include_vars", {.prepare = include_vars}},
        {"package", {.prepare = package, .reaches_host = true, .can_be_a_job = true}},
        {"pause", {.prepare = pause}},
        {"pip", {.prepare = call_module_with_python, .reaches_host = true, .can_be_a_job = true}},
        {"raw", {.prepare = raw, .reaches_host = true}},
        {"reboot", {.prepare = reboot, .reaches_host = true}},
        {"script", {.prepare = script, .reaches_host = true}},
        {"set_fact", {.prepare = set_fact}},
        {"set_stats", {.prepare = set_stats}},
        {"setup", {.prepare = call_module_with_python, .reaches_host = true, .can_be_a_job = true}},
        {"shell", {.prepare = shell, .reaches_host = true, .can_be_a_job = true}},
        {"template", {.prepare = render_template, .reaches_host = true}},
        {"unarchive", {.prepare = unarchive, .reaches_host = true}},
        {"uri", {.prepare = uri, .reaches_host = true, .can_be_a_job = true}},
        {"validate_argument_spec", {.prepare = validate_argument_spec}},
        {"wait_for_connection", {.prepare = wait_for_connection, .reaches_host = true}},
    };
    for (const std::string& module : keys_of(modules::catalog()))
      known.emplace(module,
                    Action{.prepare = call_module, .reaches_host = true, .can_be_a_job = true});
    known.merge(windows::own_actions());
    known.erase("_python");  // It serves the bridge alone.
    return known;
  }();
  return table;
}

}  // namespace

const Action* find_native_action(const std::string& name) {
  const auto found = all_actions().find(name);
  return found != all_actions().end() ? &found->second : nullptr;
}

std::vector<std::string> native_action_names() {
  return keys_of(all_actions());
}

const tasks::Destination& Step::destination() {
  if (!known_destination)
    known_destination = tasks::find_destination(
        target, jinja::Templar(run.engine, target_variables), tasks::Keywords(task, templar),
        run.options.settings, run.options.reach);
  return *known_destination;
}

std::shared_ptr<Remote> Step::remote() {
  const tasks::Destination& where = destination();
  // An action in Python may need no host, so only now is it known that this one does.
  if (where.route.winrm) windows::require_windows_action(*this);
  return watched(run.connections.to(where.route, where.become), onlookers);
}

Value Step::target_variable(std::string_view name) const {
  return jinja::Templar(run.engine, target_variables).variable(name).value_or(Value());
}

modules::Call Step::call(std::string module, Dict with) const {
  return {.module = std::move(module),
          .arguments = std::move(with),
          .environment = environment,
          .check_mode = check_mode,
          .diff_mode = diff_mode,
          .timeout_seconds = timeout_seconds};
}

Task<Dict> Step::run_call(modules::Call one) {
  Batch batch;
  batch.add(std::move(one));
  co_return std::move((co_await batch.send(remote())).front());
}

void Batch::add(modules::Call call) {
  if (const Value content = call.arguments.get("_content"); content.is_string())
    content_bytes_ += content.as_string().size();
  calls_.push_back(std::move(call));
}

bool Batch::is_full() const {
  constexpr std::size_t most_calls = 1000;
  constexpr std::size_t most_bytes = std::size_t{4} * 1024 * 1024;
  return calls_.size() >= most_calls || content_bytes_ >= most_bytes;
}

Task<std::vector<Dict>> Batch::send(std::shared_ptr<Remote> remote) {
  const std::size_t count = calls_.size();
  content_bytes_ = 0;
  std::vector<Dict> results = co_await remote->run({std::exchange(calls_, {})});
  const bool is_cut_short =
      !results.empty() && results.back().contains(modules::needs_python_field);
  if (results.size() > count || (results.size() < count && !is_cut_short))
    throw Error(ErrorKind::failed, "the host gave {} results for {} calls", results.size(), count);
  co_return results;
}

Duration duration_of(double seconds) {
  constexpr double longest = 1e9;
  return Duration(seconds > 0 ? std::llround(std::min(seconds, longest) * 1000) : 0);
}

void add_job_folder(const Step& step, modules::Call& call) {
  const Value folder = step.target_variable("ansible_async_dir");
  const std::string& setting = step.run.options.settings.async_dir;
  call.arguments.set("_async_dir", folder.is_none() ? Value(setting) : folder);
}

void add_python(const Step& step, modules::Call& call) {
  const Value named = step.target_variable("ansible_python_interpreter");
  const std::string& setting = step.run.options.settings.interpreter_python;
  call.arguments.set("_python", named.is_none() ? Value(setting) : named);
}

void check_variable_name(const Value& name) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  const std::string text = name.is_string() ? name.as_string() : "";
  if (!text.empty() && !std::isdigit(static_cast<unsigned char>(text[0])) &&
      std::ranges::all_of(text, is_letter))
    return;
  throw Error(ErrorKind::invalid, "the variable name {} is not valid", data::to_repr(name))
      .with_hint("use letters, digits and underscores, and no digit first");
}

}  // namespace drover::play::actions
