#include "provider/server/server_agent.hpp"

#include "async/descriptors.hpp"
#include "base/digest.hpp"
#include "provider/agent_installation.hpp"
#include "provider/hosted/controller_address.hpp"
#include "provider/server/shell_step.hpp"

namespace drover::provider {
namespace {

// These scripts follow the lines of `with_agent_paths`.

constexpr const char* examine_script = R"sh(echo "system=$(uname -s)"
echo "processor=$(uname -m)"
[ -d /run/systemd/system ] && echo systemd=yes
echo "cores=$(getconf _NPROCESSORS_ONLN)"
sed -n 's/^MemTotal: *\([0-9]*\) kB/memory=\1/p' /proc/meminfo
place=$folder
while [ ! -d "$place" ]; do place=$(dirname "$place"); done
df -Pk "$place" | sed -n '$s/.* \([0-9][0-9]*\)  *[0-9][0-9]*  *\([0-9][0-9]*\)  *[0-9-]*% .*/disk=\1\nfree=\2/p'
[ -f "$program" ] && echo "digest=$(sha256sum <"$program" | cut -c 1-64)"
exit 0)sh";

// Charms' services run as other users, and may need the way to their files.
constexpr const char* make_agent_folders = R"sh(set -e
umask 022
mkdir -p "$folder" "${program%/*}"
rm -f "$program".drover-*)sh";

constexpr const char* remove_agent_script = R"sh(set -e
unit=/etc/systemd/system/drover-agent.service
if [ -e $unit ]; then
  systemctl --quiet disable --now drover-agent
  rm $unit
fi
systemctl daemon-reload
if grep -qsF "$folder/juju-exec" /usr/bin/juju-exec; then rm /usr/bin/juju-exec; fi
keys=/root/.ssh/authorized_keys
if grep -qs ' (from drover)$' $keys; then sed -i --follow-symlinks '/ (from drover)$/d' $keys; fi
rm -rf "${program%/*}" "$folder/programs" "$folder/tools" "$folder/juju-exec" "$folder"/agent.json*
if [ -d "$folder" ]; then sync "$folder"; fi
sync /etc/systemd/system)sh";

std::string with_agent_paths(const std::string& script) {
  return fmt::format("folder={}\nprogram={}\n{}", server_agent_folder, server_agent_program,
                     script);
}

/// The folders of libexec/drover, by architecture.
const std::map<std::string, std::string>& agent_builds() {
  static const std::map<std::string, std::string> builds{{"amd64", "x86_64"}, {"arm64", "aarch64"}};
  return builds;
}

std::string architecture_of_processor(const std::string& processor) {
  for (const auto& [architecture, folder] : agent_builds()) {
    if (processor == folder) return architecture;
  }
  return processor == "ppc64le" ? "ppc64el" : processor;
}

Task<void> send_agent_program(remote::Communicator& machine, fs::path program, ServerFacts facts) {
  std::string bytes;
  std::string digest;
  co_await async::off_loop([&] {
    bytes = read_file(program);
    digest = sha256(bytes);
  });
  const auto needed_mb = static_cast<std::int64_t>(bytes.size() >> 20U) + 1;
  if (digest != facts.agent_digest && facts.free_mb < needed_mb) {
    throw Error(ErrorKind::limit,
                "its disk is full: the agent needs {} MB in /var/lib/drover, where {} MB are free",
                needed_mb, facts.free_mb);
  }
  co_await run_shell_step(machine, "make the agent's folder", with_agent_paths(make_agent_folders));
  if (digest == facts.agent_digest) co_return;
  co_await machine.upload(server_agent_program, async::input_of(std::move(bytes)), 0755);
}

/// An agent that cannot connect has nobody to tell. A tunnel's end is checked by its keeper.
Task<void> check_controller_answers(remote::Communicator& machine, std::string address) {
  const ControllerAddress controller(address);
  if (controller.is_loopback()) co_return;
  co_await run_shell_step(
      machine,
      fmt::format(
          "connect from there to the controller at {}, which needs a route and an open port",
          address),
      fmt::format("timeout 10 bash -c 'exec 3<>\"/dev/tcp/$1/$2\"' connect {} {} ||"
                  " {{ [ $? != 124 ] || echo no answer in 10s >&2; exit 1; }}",
                  shell_quote(controller.ip()), shell_quote(controller.port)));
}

}  // namespace

Task<ServerFacts> examine_server(remote::Communicator& machine) {
  ShellAnswers said =
      co_await run_shell_step(machine, "examine it", with_agent_paths(examine_script));
  const auto megabytes = [&](const char* key) {
    return parse_integer(said[key]).value_or(0) / 1024;
  };
  co_return ServerFacts{.system = said["system"],
                        .has_systemd = said.contains("systemd"),
                        .hardware = {.arch = architecture_of_processor(said["processor"]),
                                     .cores = parse_integer(said["cores"]).value_or(0),
                                     .memory_mb = megabytes("memory"),
                                     .disk_mb = megabytes("disk")},
                        .free_mb = megabytes("free"),
                        .agent_digest = said["digest"]};
}

fs::path agent_program_for(const Site& site, const ServerFacts& facts) {
  const std::string& architecture = facts.hardware.arch;
  if (facts.system != "Linux") {
    throw Error(ErrorKind::not_supported, "it runs {}, and drover's agent runs only on Linux",
                facts.system.empty() ? "an unknown system" : facts.system);
  }
  if (!facts.has_systemd) {
    throw Error(ErrorKind::not_supported,
                "it was not booted with systemd, which drover's agent needs to be kept running");
  }
  fs::path program = site.agent_program;
  if (architecture != wire::host_architecture()) {
    if (!agent_builds().contains(architecture)) {
      throw Error(ErrorKind::not_supported,
                  "its architecture is {}, and drover's agent is built only for x86_64 and aarch64",
                  architecture);
    }
    program =
        program.parent_path().parent_path() / agent_builds().at(architecture) / "drover-agent";
  }
  if (fs::is_regular_file(program)) return program;
  throw Error(ErrorKind::not_supported,
              "the agent program {} is missing: install drover whole, or run `./dev build`",
              program.string());
}

Task<void> install_server_agent(const Site& site, remote::Communicator& machine,
                                wire::AgentConfig config) {
  co_await await_machine(site.clock, machine, config.machine);
  const ServerFacts facts = co_await examine_server(machine);
  const fs::path program = agent_program_for(site, facts);
  co_await check_controller_answers(machine, config.controller);
  co_await send_agent_program(machine, program, facts);

  AgentService service = systemd_agent_service(server_agent_program, server_agent_folder);
  // A server's systemd may remember an earlier unit of this name.
  service.restart = "systemctl daemon-reload && " + service.restart;
  config.owns_system = true;
  co_await install_agent(site.clock, machine, service, config);
}

Task<void> remove_server_agent(remote::Communicator& machine) {
  co_await run_shell_step(machine, "take off the agent", with_agent_paths(remove_agent_script));
}

}  // namespace drover::provider
