#include "agent/agent.hpp"

#include "agent/workers/deployer.hpp"
#include "agent/workers/machiner.hpp"
#include "agent/workers/upgrader.hpp"
#include "async/runner.hpp"

namespace drover::agent {

Task<void> run_agent(Surroundings surroundings) {
  const wire::AgentConfig& config = surroundings.config;
  async::Clock& clock = surroundings.clock;
  Link link(clock, surroundings.controllers.value_or(api::Roster(clock, surroundings.dialer)),
            {.model = config.model_uuid, .machine = config.machine, .secret = config.secret});
  LogSender log(clock, link, config.machine);
  Station station{config, clock, surroundings.random, surroundings.host, link, log};

  async::Runner runner(clock, {}, [&](const std::string& worker, const Error& error) {
    log.say(config.machine, wire::LogLevel::error,
            fmt::format("the {} will start again: {}", worker, error.message()));
  });
  // The model removes units without their hooks until their machine has started.
  const auto on_started = [&] {
    if (Programs* programs = surroundings.programs) {
      programs->pass_trial();  // Before any hook, which the end of a trial would cut short.
      runner.start("upgrader", [&, programs] { return run_upgrader(station, *programs); });
    }
    runner.start("deployer", [&] { return run_deployer(station); });
  };
  runner.start("machiner", [&] { return run_machiner(station, on_started); });

  auto ending = co_await async::attempt(runner.run(async::race(link.run(), log.run())));
  if (!ending.failed_with(ErrorKind::terminate)) ending.value();
}

}  // namespace drover::agent
