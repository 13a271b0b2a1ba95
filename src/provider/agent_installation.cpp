#include "provider/agent_installation.hpp"

#include "base/log.hpp"
#include "remote/operations.hpp"

namespace drover::provider {
namespace {

constexpr const char* agent_unit = R"([Unit]
Description=drover's agent
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart={} {}
StandardOutput=append:/var/log/drover-agent.log
# Status 0 says that the machine is dead. Restart=on-failure would also accept SIGTERM as an end.
Restart=always
RestartPreventExitStatus=0
RestartSec=250ms
# Daemons that hooks started live in this unit too, and the agent's fate is not theirs.
KillMode=process
OOMPolicy=continue
TasksMax=infinity

[Install]
WantedBy=multi-user.target
)";

}  // namespace

AgentService systemd_agent_service(const std::string& program, const std::string& folder) {
  return {.folder = folder,
          .files = {{"/etc/systemd/system/drover-agent.service",
                     fmt::format(fmt::runtime(agent_unit), program, folder)}},
          // systemd reads a new unit when it is first asked for, so the slow reload is not needed.
          .restart =
              "systemctl --quiet --no-reload enable drover-agent && "
              "systemctl restart drover-agent && sync /etc/systemd/system/multi-user.target.wants"};
}

Task<void> await_machine(async::Clock& clock, remote::Communicator& machine, std::string id) {
  const auto report = [&](const Error& error, Duration wait) {
    log_warning("cannot reach machine {} yet, and will try again in {}: {}", id,
                format_duration(wait), error.message());
  };
  co_await remote::connect_patiently(clock, machine, {.on_failure = report});
}

Task<void> install_agent(async::Clock& clock, remote::Communicator& machine, AgentService service,
                         wire::AgentConfig config) {
  co_await await_machine(clock, machine, config.machine);
  co_await machine.upload(fmt::format("{}/{}", service.folder, wire::agent_config_file),
                          async::input_of(encode(config)), 0600);
  for (const auto& [path, content] : service.files) {
    co_await machine.upload(path, async::input_of(content), 0644);
  }
  co_await remote::run_checked(machine, service.restart);
  co_await machine.disconnect();
}

}  // namespace drover::provider
