#include "base/text.hpp"
#include "cli/playbooks/commands.hpp"
#include "cli/playbooks/flags.hpp"
#include "cli/playbooks/session.hpp"
#include "data/formats.hpp"

namespace drover::cli {
namespace {

using data::Value;

Value adhoc_arguments(const std::string& text) {
  if (text.empty()) return {};
  if (!text.starts_with('{') || !text.ends_with('}')) return Value::trusted(text);
  try {
    return data::read_json(text, {.file = "<--args>", .trusts_strings = true});
  } catch (const Error&) {
    return Value::trusted(text);  // Such as "{{ command }}".
  }
}

Value adhoc_play(const Arguments& arguments, const settings::Settings& settings) {
  data::Dict task{
      {Value::trusted(settings.module_name), adhoc_arguments(settings.module_arguments)}};
  if (const std::optional<int> seconds = arguments.count("background", 0)) {
    task.set("async", *seconds);
    task.set("poll", settings.poll_interval);
  }
  return data::Dict{{"name", "Ansible Ad-Hoc"},
                    {"hosts", Value::trusted(arguments.operands[0])},
                    {"gather_facts", false},
                    {"tasks", data::List{Value(std::move(task))}}};
}

DisplayOptions::Style adhoc_style(const Arguments& arguments, const settings::Settings& settings) {
  if (arguments.has("one-line")) return DisplayOptions::Style::one_line;
  return settings.adhoc_uses_callback ? style_of_callback(settings)
                                      : DisplayOptions::Style::minimal;
}

void check_adhoc_module(Invocation& call, const settings::Settings& settings) {
  const std::string module = split(settings.module_name, '.').back();
  const bool needs_command = module == "command" || module == "shell" || module == "raw" ||
                             module == "script" || module == "win_command" || module == "win_shell";
  if (!needs_command || !settings.module_arguments.empty()) return;
  call.exit_status = exit_bad_options;
  const bool is_playbook = call.arguments.operands[0].ends_with(".yml");
  throw Error(ErrorKind::invalid, "No argument passed to {} module", module)
      .with_hint("{}", is_playbook ? "`drover play` runs a playbook" : "give its command with -a");
}

Task<void> run_adhoc(Invocation& call) {
  settings::Settings settings = settings_of(call);
  if (!settings.adhoc_uses_callback) settings.callbacks.clear();
  PlaybookSession session(call, settings, adhoc_style(call.arguments, settings));
  const std::vector<std::string> hosts = session.targets(call.arguments.operands[0]);
  if (hosts.empty()) session.warn()("No hosts matched, nothing to do");
  if (call.arguments.has("list-hosts")) {
    call.console.say("  hosts ({}):", hosts.size());
    for (const std::string& host : hosts) call.console.say("    {}", host);
    co_return;
  }
  check_adhoc_module(call, settings);
  co_await session.follow(
      play::run_one_play(session.run_options(), adhoc_play(call.arguments, settings)));
}

}  // namespace

CommandSpec adhoc_command() {
  return {
      .name = "adhoc",
      .operands = {"PATTERN", 1, 1},
      .summary = "Run one module on some hosts, as ansible does",
      .examples = {"drover adhoc -i hosts all -m ping", "drover adhoc -i hosts web -a uptime"},
      .flags = with_run_flags(
          {{.names = "-m,--module-name", .value = "MODULE", .help = "command by default"},
           {.names = "-a,--args",
            .value = "ARGUMENTS",
            .help = "a command, KEY=VALUE pairs or JSON"},
           {.names = "-o,--one-line", .help = "show each result on one line"},
           {.names = "-t,--tree", .value = "FOLDER", .help = "also write each host's result here"},
           {.names = "-B,--background",
            .value = "SECONDS",
            .help = "run as a job, for this long at most"},
           {.names = "-P,--poll", .value = "SECONDS", .help = "how often to look at the job"},
           {.names = "--task-timeout", .value = "SECONDS", .help = "fail after this long"},
           {.names = "--playbook-dir",
            .value = "FOLDER",
            .help = "where roles and group_vars are"}}),
      .run = run_adhoc};
}

}  // namespace drover::cli
