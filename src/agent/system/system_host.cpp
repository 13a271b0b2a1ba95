#include "agent/system/system_host.hpp"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "agent/system/interfaces.hpp"
#include "agent/system/leftovers.hpp"
#include "agent/system/tool_socket.hpp"
#include "agent/tools/toolbox.hpp"
#include "async/descriptors.hpp"
#include "async/worker.hpp"
#include "charm/archive.hpp"
#include "wire/names.hpp"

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

void sync_tree(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_symlink()) sync_path(entry.path());
  }
  sync_path(folder);
}

}  // namespace

SystemHost::SystemHost(const fs::path& folder, Random& random)
    : folder_(fs::absolute(folder)), random_(random) {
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
}

std::string SystemHost::hostname() const {
  utsname system{};
  uname(&system);
  return system.nodename;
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

bool SystemHost::has_charm(const std::string& unit) const {
  return fs::exists(charm_of(unit));
}

Task<void> SystemHost::install_charm(std::string unit, std::string archive) {
  co_await async::off_loop([&] {
    const fs::path staged = folder_of(unit) / "charm.new";
    remove_tree(staged);
    charm::unpack(archive, staged);
    sync_tree(staged);
    fs::rename(staged, charm_of(unit));
    sync_path(folder_of(unit));
  });
}

fs::path SystemHost::program_for(const std::string& unit, const std::string& hook) const {
  const fs::path dispatch = charm_of(unit) / "dispatch";
  return fs::exists(fs::symlink_status(dispatch)) ? dispatch : charm_of(unit) / "hooks" / hook;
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
    const fs::path program = program_for(launch.unit, launch.hook);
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

}  // namespace drover::agent
