#include "play/actions/windows/catalog.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "play/actions/specs.hpp"

namespace drover::play::windows {

using actions::Step;
using actions::Work;
using modules::ArgumentSpec;

namespace {

const ArgumentSpec& win_ping_spec() {
  static const ArgumentSpec spec{.options = {{.name = "data", .fallback = "pong"}}};
  return spec;
}

const ArgumentSpec& win_file_spec() {
  static const ArgumentSpec spec{
      .options = {{.name = "path", .required = true, .aliases = {"dest", "name"}},
                  {.name = "state", .choices = {"absent", "directory", "file", "touch"}}}};
  return spec;
}

const ArgumentSpec& win_stat_spec() {
  using enum modules::OptionType;
  static const ArgumentSpec spec{
      .options = {{.name = "path", .required = true, .aliases = {"dest", "name"}},
                  {.name = "checksum_algorithm",
                   .fallback = "sha1",
                   .choices = {"md5", "sha1", "sha256", "sha384", "sha512"}},
                  {.name = "follow", .type = flag},
                  {.name = "get_checksum", .type = flag, .fallback = true},
                  {.name = "get_size", .type = flag, .fallback = true}}};
  return spec;
}

Work win_ping(Step& step) {
  return step.call("ping", step.checked_by(win_ping_spec()).values());
}

Work call_about_path(Step& step, std::string module, const ArgumentSpec& spec) {
  const modules::Arguments args = step.checked_by(spec);
  path_option(args, "path");
  return step.call(std::move(module), args.values());
}

Work win_file(Step& step) {
  return call_about_path(step, "file", win_file_spec());
}

Work win_stat(Step& step) {
  return call_about_path(step, "stat", win_stat_spec());
}

Work raw_powershell(Step& step) {
  if (!step.checked_by(actions::raw_spec()).text("executable").empty()) {
    throw Error(ErrorKind::not_supported, "over WinRM, 'raw' takes no 'executable'")
        .with_hint("its text is PowerShell; win_shell and win_command start other programs");
  }
  return actions::raw(step);
}

struct WindowsAction {
  Work (*prepare)(Step& step) = nullptr;
  const ArgumentSpec& (*spec)() = nullptr;  ///< Null for one that Linux hosts have too.
};

const std::map<std::string, WindowsAction>& windows_actions() {
  static const std::map<std::string, WindowsAction> table{
      {"gather_facts", {.prepare = setup}},
      {"raw", {.prepare = raw_powershell}},
      {"script", {.prepare = script}},
      {"setup", {.prepare = setup}},
      {"wait_for_connection", {.prepare = actions::wait_for_connection}},
      {"win_command", {.prepare = command, .spec = command_spec}},
      {"win_copy", {.prepare = copy, .spec = copy_spec}},
      {"win_file", {.prepare = win_file, .spec = win_file_spec}},
      {"win_ping", {.prepare = win_ping, .spec = win_ping_spec}},
      {"win_shell", {.prepare = shell, .spec = shell_spec}},
      {"win_stat", {.prepare = win_stat, .spec = win_stat_spec}},
      {"win_template", {.prepare = render_template, .spec = template_spec}}};
  return table;
}

Work refuse_other_connection(Step& step) {
  throw Error(ErrorKind::not_supported, "'{}' runs only over WinRM, and '{}' is reached by {}",
              step.written_action, step.target, step.destination().route.type)
      .with_hint("set 'ansible_connection: winrm' for a Windows host; any other takes '{}'",
                 step.action.substr(std::string_view("win_").size()));
}

}  // namespace

std::map<std::string, actions::Action> own_actions() {
  std::map<std::string, actions::Action> own;
  for (const auto& [name, action] : windows_actions()) {
    // `prepare` refuses a job, with better advice than other actions get.
    if (action.spec != nullptr)
      own[name] = {.prepare = refuse_other_connection, .reaches_host = true, .can_be_a_job = true};
  }
  return own;
}

const ArgumentSpec* spec_of_own_action(const std::string& name) {
  const auto found = windows_actions().find(name);
  const bool is_own = found != windows_actions().end() && found->second.spec != nullptr;
  return is_own ? &found->second.spec() : nullptr;
}

bool is_name_of_windows_module(const std::string& written) {
  return split(written, '.').back().starts_with("win_") || written.starts_with("ansible.windows.");
}

Error missing_on_windows(const std::string& written) {
  Error error(ErrorKind::not_supported, "drover cannot run '{}' on Windows", written);
  const std::string name = split(written, '.').back();
  if (windows_actions().contains("win_" + name))
    return std::move(error).with_hint("use 'win_{}'", name);
  const std::vector<std::string> names = keys_of(windows_actions());
  const auto nearest = name.starts_with("win_") ? closest_match(name, names) : std::nullopt;
  return std::move(error).with_hint(
      "{}do it with win_shell or script, or use delegate_to if it is meant for another host",
      nearest ? fmt::format("did you mean '{}'? If not, ", *nearest) : "");
}

void require_windows_action(const Step& step) {
  if (!windows_actions().contains(step.action) || step.effects.python_invocation)
    throw missing_on_windows(step.written_action);
}

Work prepare(Step& step) {
  require_windows_action(step);
  if (step.destination().become) {
    throw Error(ErrorKind::not_supported, "'become' is not supported over WinRM")
        .with_hint("set 'become: false', and log in as an ansible_user who may do this");
  }
  if (step.async_seconds > 0) {
    throw Error(ErrorKind::not_supported, "'async' is not supported over WinRM")
        .with_hint("a command may run for any time without it, and 'timeout' sets a limit");
  }

  Work work = windows_actions().at(step.action).prepare(step);
  const auto* call = std::get_if<modules::Call>(&work);
  if (call == nullptr || step.timeout_seconds == 0) return work;
  // No helper keeps the time there. The control node does, for an exchange.
  return actions::Exchange([&step, timed = *call] { return step.run_call(timed); });
}

const std::string& path_option(const modules::Arguments& args, std::string_view name) {
  if (trim(args.text(name)).empty()) throw Error(ErrorKind::invalid, "'{}' is empty", name);
  return args.text(name);
}

}  // namespace drover::play::windows
