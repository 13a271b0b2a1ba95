#include "system/support/fixture.hpp"

#include <unistd.h>

#include <csignal>

#include "async/loop.hpp"
#include "base/text.hpp"
#include "provider/hosted/keeper.hpp"
#include "provider/registry.hpp"
#include "support/hook_order.hpp"
#include "system/support/footprint.hpp"
#include "wire/names.hpp"

namespace drover::system {

const char* const three_tiers = R"(applications:
  db: {charm: ./db, num_units: 1}
  web: {charm: ./web, num_units: 2}
  logs: {charm: ./logs}
relations:
  - [web, db]
  - [logs, web]
)";

namespace {

fs::path program_under_test() {
  const std::string chosen = current_environment()["DROVER_PROGRAM"];
  return chosen.empty() ? fs::path(DROVER_BUILD_DIR "/bin/drover") : fs::absolute(chosen);
}

Words lines_of(const fs::path& file) {
  return fs::exists(file) ? split(trim(read_file(file)), '\n') : Words{};
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  if (!fs::exists(folder)) return {};
  return {fs::directory_iterator(folder), {}};
}

void end_every_process_of(const provider::MachineFolder& machine) {
  for (const pid_t process : family_of(machine.keeper().value())) end_process(process, SIGKILL);
}

}  // namespace

// The scratch folder is not in /tmp, so that local machines see the cues too.
System::System(std::string provider_name)
    : provider(std::move(provider_name)), program(program_under_test()), scratch("/var/tmp") {}

void System::SetUp() {
  if (provider::needs_root(provider) && geteuid() != 0) GTEST_SKIP() << provider << " needs root";
  for (const char* name : {"cues", "heard", "journals", "reports"}) {
    fs::create_directory(folder / name);
  }
  write_charm("db", "provides: {db: sql}");
  write_charm("web", "requires: {db: sql}");
  write_charm("logs",
              "subordinate: true\nrequires: {host: {interface: juju-info, scope: container}}");
  write_file(folder / "web/config.yaml",
             "options:\n"
             "  title: {type: string, default: Shop}\n"
             "  port: {type: int, default: 80}\n"
             "  debug: {type: boolean}\n");
}

void System::TearDown() {
  if (IsSkipped()) return;
  check_logs();
  if (HasFailure()) {
    fmt::print("{}{}\nThe controller's log:\n{}\n", attempt("status").said(),
               attempt("debug-log --limit 60").said(), join(lines_of(home.controller_log()), "\n"));
  }
  kill_controller();
  for (const fs::path& report : entries_of(folder / "reports")) {
    // A removed machine's agent may be killed during its leak check, which says this or nothing.
    const auto is_cut_short = testing::AnyOf("", HasSubstr("Unable to get registers"));
    EXPECT_THAT(lines_of(report), testing::Each(is_cut_short)) << read_file(report);
  }
}

/// Local machines' agents, and hook tools, do not inherit `log_path`; they report in these logs.
void System::check_logs() const {
  std::vector<fs::path> logs = entries_of(home.model_logs_folder());
  logs.push_back(home.controller_log());
  for (const provider::MachineFolder& machine : instances()) {
    logs.push_back(machine.log());
    logs.push_back(machine.path() / "disk/root/var/log/drover-agent.log");
    logs.push_back(machine.path() / "disk/var/log/drover-agent.log");
  }
  for (const fs::path& log : logs) {
    if (!fs::is_regular_file(log)) continue;
    EXPECT_THAT(read_file(log), Not(testing::ContainsRegex("Sanitizer|runtime error:|a bug in")))
        << log;
  }
}

void System::kill_controller() {
  const Ended killed = attempt("kill-controller --no-prompt");
  if (killed.status == 0) return;
  // A test that failed half-way may have left an application protected.
  ADD_FAILURE() << killed.said();
  if (const auto pid = home.controller_pid()) end_process(*pid, SIGKILL);
  async::Loop loop;
  async::SystemClock clock;
  loop.run(provider::destroy_all(
      provider, {.clock = clock, .home = home.root(), .machines_folder = home.machines_folder()}));
}

Command System::command(const std::string& arguments) const {
  Environment environment = current_environment();
  environment.erase("DROVER_MODEL");
  environment.erase("JUJU_MODEL");
  environment["DROVER_HOME"] = home.root();
  environment["PATH"] = fmt::format("{}/bin:{}", folder.string(), environment["PATH"]);
  environment["ASAN_OPTIONS"] = environment["UBSAN_OPTIONS"] =
      fmt::format("log_path={}/reports/report:log_exe_name=1", folder.string());
  Words argv = launcher;
  argv.insert(argv.end(), {"sh", "-c", "exec " + shell_quote(program.string()) + " " + arguments});
  return {.argv = argv, .environment = environment, .directory = folder};
}

Program System::begin(const std::string& arguments) const {
  return Program(command(arguments), patience);
}

Ended System::attempt(const std::string& arguments, const std::string& input) const {
  return Program(command(arguments), patience, input).finish();
}

std::string System::drover(const std::string& arguments) const {
  const Ended ended = attempt(arguments);
  if (ended.status == 0) return ended.output;
  throw Error(ErrorKind::failed, "`drover {}` ended with status {}:\n{}", arguments, ended.status,
              ended.said());
}

std::string System::refusal(const std::string& arguments) const {
  const Ended ended = attempt(arguments);
  EXPECT_EQ(ended.status, 1) << "drover " << arguments << "\n" << ended.said();
  return ended.said();
}

void System::change(const std::string& arguments) const {
  check_logs();  // The command may remove a machine, with its logs.
  drover(arguments);
  // Before the test's own patience ends, so that drover says what is in the way.
  drover("wait --timeout " + format_duration(patience - 20s));
}

void System::bootstrap() const {
  drover("bootstrap --provider " + provider);
}

std::string System::up(const std::string& bundle) const {
  write_file(folder / "bundle.yaml", bundle);
  return "up bundle.yaml --provider " + provider;
}

std::string System::exec(const std::string& unit, const std::string& script) const {
  return trim(drover(fmt::format("exec --unit {} -- {}", unit, shell_quote("set -e; " + script))));
}

Status System::status(const std::string& arguments) const {
  return Status(parse_json(drover("status --format json " + arguments)));
}

void System::write_charm(const std::string& name, const std::string& metadata) const {
  fs::create_directory(folder / name);
  write_file(folder / name / "metadata.yaml", fmt::format("name: {}\n{}\n", name, metadata));
  write_file(folder / name / "stage", folder.string());
  fs::copy_file(DROVER_SOURCE_DIR "/tests/system/support/recorder.sh", folder / name / "dispatch");
}

void System::cue(const std::string& who, const std::string& hook, const std::string& script) const {
  replace_file(folder / "cues" / (wire::flat_name(who) + "." + hook), script + "\n", 0644);
}

Gate System::hold(const std::string& unit, const std::string& hook) const {
  Gate gate(folder / (wire::flat_name(unit) + "." + hook));
  cue(unit, hook, "rm \"$cue\"; " + gate.script());
  return gate;
}

Words System::journal(const std::string& unit) const {
  return lines_of(folder / "journals" / wire::flat_name(unit));
}

Words System::last_hooks(const std::string& unit, std::size_t count) const {
  Words hooks = journal(unit);
  if (hooks.size() > count) hooks.erase(hooks.begin(), hooks.end() - static_cast<int>(count));
  return hooks;
}

std::string System::faults_in_order(const std::string& unit) const {
  const Words hooks = journal(unit);
  test::HookOrder order;
  std::map<std::string, int> relations_made;  // An endpoint has one relation at a time here.
  for (const std::string& line : hooks) {
    const Words words = split(line + " ", ' ');
    const Words parts = split(words[0], '-');
    test::SeenHook hook{.kind = words[0], .remote_unit = words[1]};
    if (parts.size() == 3 && parts[1] == "relation") {
      hook.kind = parts[2];
      if (hook.kind == "created") ++relations_made[parts[0]];
      hook.relation = fmt::format("{}:{}", parts[0], relations_made[parts[0]]);
    }
    const std::string broken = order.take(hook);
    if (!broken.empty()) return fmt::format("{}, but ran: {}", broken, join(hooks, ", "));
  }
  return hooks.empty() || order.owes_changed() ? "a hook is owed after: " + join(hooks, ", ") : "";
}

Words System::heard(const std::string& unit) const {
  return lines_of(folder / "heard" / wire::flat_name(unit));
}

pid_t System::controller_pid() const {
  return parse_json(drover("show-controller --format json")).at("pid").to_number<pid_t>();
}

std::string System::model_uuid(const std::string& model) const {
  const Json listing = parse_json(drover("models --format json"));
  for (const Json& entry : listing.at("models").as_array()) {
    if (text_at(entry, "/short-name") == model) return text_at(entry, "/model-uuid");
  }
  throw Error(ErrorKind::not_found, "there is no model {}", model);
}

std::vector<provider::MachineFolder> System::instances() const {
  std::vector<provider::MachineFolder> all;
  for (const fs::path& model : entries_of(home.machines_folder())) {
    std::ranges::copy(provider::MachineFolder::all_in(model), std::back_inserter(all));
  }
  return all;
}

Words System::machines_with_instances() const {
  Words machines;
  for (const auto& instance : instances()) machines.push_back(instance.instance().tag.machine);
  std::ranges::sort(machines);
  return machines;
}

provider::MachineFolder System::instance_of(const std::string& machine) const {
  for (const provider::MachineFolder& instance : instances()) {
    if (instance.instance().tag.machine == machine) return instance;
  }
  throw Error(ErrorKind::not_found, "machine {} has no instance", machine);
}

pid_t System::agent_of(const std::string& plain_machine) const {
  const provider::MachineFolder machine = instance_of(plain_machine);
  for (const pid_t child : provider::children_of(machine.keeper().value())) {
    std::error_code ended;
    if (fs::equivalent(fmt::format("/proc/{}/exe", child), machine.agent_program(), ended)) {
      return child;
    }
  }
  throw Error(ErrorKind::not_found, "machine {} has no agent", plain_machine);
}

void System::cut_power() const {
  end_process(controller_pid(), SIGKILL);
  for (const provider::MachineFolder& machine : instances()) end_every_process_of(machine);
}

void System::replace_controller() const {
  drover("invite invitation");
  const std::string address = home.access().value().address;
  end_process(controller_pid(), SIGTERM);
  remove_tree(home.root());
  change(fmt::format("bootstrap --join invitation --listen {}", address));
}

void System::kill_machine(const std::string& machine) const {
  end_every_process_of(instance_of(machine));
}

}  // namespace drover::system
