#include "agent/system/system_host.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "agent/system/interfaces.hpp"
#include "agent/system/leftovers.hpp"
#include "agent/system/tool_socket.hpp"
#include "agent/tools/toolbox.hpp"
#include "async/descriptors.hpp"
#include "async/worker.hpp"
#include "base/kernel.hpp"
#include "base/log.hpp"
#include "wire/names.hpp"
#include "wire/roles.hpp"

namespace drover::agent {
namespace {

constexpr const char* deployment_file = "unit.json";

/// The agent's own, without what would make a hook think that it runs inside another.
Environment inherited_environment() {
  Environment environment = current_environment();
  std::erase_if(environment, [](const auto& variable) {
    return variable.first.starts_with("JUJU_") || variable.first == "OPERATOR_DISPATCH";
  });
  environment.try_emplace("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
  return environment;
}

/// The system's own errors for these would only mislead.
void check_can_run(const fs::path& program, const std::string& name) {
  const auto refusal = [&](const std::string& reason) {
    return Error(ErrorKind::invalid, "cannot run the charm's {}: {}", name, reason);
  };
  if (!fs::is_regular_file(program)) throw refusal("it is no file, or a link to none");
  if (access(program.c_str(), X_OK) != 0) throw refusal("it is not executable");
  const std::string start = read_some(open_file(program, O_RDONLY).get());
  const std::string line = start.substr(0, start.find('\n'));
  if (line.starts_with("\xEF\xBB\xBF#!")) throw refusal("it starts with a byte order mark");
  if (!line.starts_with("#!")) return;
  if (line.ends_with('\r')) throw refusal("it has Windows line endings (CRLF)");
  const std::string command = trim(line.substr(2));
  const std::string interpreter = command.substr(0, command.find_first_of(" \t"));
  if (interpreter.starts_with('/') && !fs::exists(interpreter)) {
    throw refusal(fmt::format("this machine has no {}", interpreter));
  }
}

}  // namespace

SystemHost::SystemHost(const fs::path& folder, Random& random, bool owns_system)
    : folder_(fs::absolute(folder)), random_(random), owns_system_(owns_system) {
  if (fs::create_directory(folder_ / "units")) sync_path(folder_);
  link_tools();
  kill_leftovers(folder_ / "running");
}

void SystemHost::link_tools() const {
  const fs::path tools = folder_ / "tools";
  const fs::path program = own_program();
  remove_tree(tools);
  fs::create_directory(tools);
  for (const std::string& name : tool_names()) fs::create_symlink(program, tools / name);
  fs::create_symlink(program, tools / wire::role_runner);
}

std::string SystemHost::hostname() const {
  return kernel_names().nodename;
}

std::vector<std::string> SystemHost::addresses() const {
  return machine_addresses();
}

Interface SystemHost::interface_of(const std::string& address) const {
  return interface_holding(address);
}

fs::path SystemHost::folder_of(const std::string& unit) const {
  if (!wire::is_unit_name(unit)) throw Error(ErrorKind::invalid, "'{}' is not a unit's name", unit);
  return folder_ / "units" / wire::flat_name(unit);
}

std::map<std::string, Deployment> SystemHost::deployments() const {
  std::map<std::string, Deployment> found;
  for (const fs::directory_entry& folder : fs::directory_iterator(folder_ / "units")) {
    if (!fs::exists(folder.path() / deployment_file)) continue;
    const auto deployment = decode<Deployment>(read_file(folder.path() / deployment_file));
    found[deployment.unit] = deployment;
  }
  return found;
}

void SystemHost::deploy(const Deployment& deployment) {
  const fs::path folder = folder_of(deployment.unit);
  fs::create_directory(folder);
  replace_file(folder / deployment_file, encode(deployment));
  sync_path(folder.parent_path());
}

Task<void> SystemHost::recall(std::string unit) {
  // The deployment goes after the large part, so that a crash leaves the rest to be found.
  co_await async::off_loop([&] {
    remove_tree(charm_of(unit));
    remove_tree(folder_of(unit));
  });
}

std::string SystemHost::charm_id(const std::string& unit) const {
  return CharmFolder(folder_of(unit)).id();
}

Task<void> SystemHost::install_charm(std::string unit, std::string id, std::string archive) {
  co_await async::off_loop([&] { CharmFolder(folder_of(unit)).install(id, archive); });
}

fs::path SystemHost::program_for(const std::string& unit, const std::string& hook,
                                 bool is_action) const {
  const fs::path dispatch = charm_of(unit) / "dispatch";
  return fs::exists(fs::symlink_status(dispatch))
             ? dispatch
             : charm_of(unit) / (is_action ? "actions" : "hooks") / hook;
}

bool SystemHost::has_hook(const std::string& unit, const std::string& hook) const {
  return fs::exists(fs::symlink_status(program_for(unit, hook)));
}

std::string SystemHost::read_journal(const std::string& unit) const {
  return fs::exists(journal_of(unit)) ? read_file(journal_of(unit)) : "";
}

void SystemHost::append_to_journal(const std::string& unit, const std::string& text) {
  write_all(open_file(journal_of(unit), O_WRONLY | O_APPEND | O_DSYNC).get(), text);
}

void SystemHost::replace_journal(const std::string& unit, const std::string& text) {
  replace_file(journal_of(unit), text);
}

Command SystemHost::command_for(const Launch& launch) const {
  Command command{
      .argv = {"bash", "-c", launch.command}, .directory = "/", .dies_with_parent = true};
  Environment environment = launch.environment;
  environment.merge(inherited_environment());
  if (!launch.unit.empty()) {
    command.directory = charm_of(launch.unit);
    environment["PATH"] = (folder_ / "tools").string() + ":" + environment["PATH"];
    for (const char* name : {"JUJU_CHARM_DIR", "CHARM_DIR", "PWD"}) {
      environment[name] = command.directory;
    }
  }
  if (!launch.hook.empty()) {
    const fs::path program = program_for(launch.unit, launch.hook, launch.is_action);
    check_can_run(program, program.lexically_relative(command.directory));
    command.argv = {program};
  }
  command.environment = std::move(environment);
  return command;
}

Task<int> SystemHost::run(Launch launch) {
  if (launch.unit.empty())
    co_return co_await async::run_process(command_for(launch), launch.streams);

  ToolSocket socket(random_);
  launch.environment.merge(socket.variables());
  Command command = command_for(launch);
  const RunningMark mark(folder_ / "running", socket.secret());
  command.prepare = [&mark] { return mark.sign_as_child(); };

  int status = 0;
  const auto run_to_end = [&]() -> Task<void> {
    status = co_await async::run_process(command, launch.streams);
  };
  co_await async::race(socket.serve(launch.tools), run_to_end());
  co_return status;
}

void SystemHost::authorize(const std::vector<wire::SshKey>& keys) {
  if (!owns_system_) return;
  const fs::path file = "/root/.ssh/authorized_keys";
  const std::string mark = " (from drover)";
  const std::string before = fs::exists(file) ? read_file(file) : "";

  std::vector<std::string> lines = split(before, '\n');
  const bool had_own =
      std::erase_if(lines, [&](const std::string& line) { return line.ends_with(mark); }) > 0;
  if (!had_own && keys.empty()) return;
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  for (const wire::SshKey& key : keys) lines.push_back(key.line() + mark);
  lines.emplace_back();

  const std::string after = join(lines, "\n");
  if (after == before) return;
  make_private_folder(file.parent_path());
  replace_file(file, after);
}

Task<void> SystemHost::reboot() {
  co_await async::run_checked({.argv = {"systemctl", "reboot"}});
}

Task<void> SystemHost::serve_juju_exec(ToolHandler handler) {
  if (!owns_system_) co_return;
  ToolSocket socket(random_);
  std::string script =
      "#!/bin/sh\n"
      "if [ -n \"${JUJU_CONTEXT_ID-}\" ]; then echo 'ERROR juju-exec cannot run inside a hook' "
      ">&2; exit 1; fi\n";
  for (const auto& [name, value] : socket.variables())
    script += fmt::format("export {}={}\n", name, shell_quote(value));
  const fs::path program = folder_ / "juju-exec";
  fs::remove(program);
  fs::create_symlink(own_program(), program);
  try {
    // Only root may read it, since it holds the socket's secret.
    replace_file("/usr/bin/juju-exec",
                 script + fmt::format("exec {} \"$@\"\n", shell_quote(program.string())), 0700);
  } catch (const Error& error) {
    // /usr may be read-only, and few charms need it.
    co_return log_warning("this machine has no juju-exec: {}", error.message());
  }
  co_await socket.serve(std::move(handler));
}

}  // namespace drover::agent
