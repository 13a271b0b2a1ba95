#include "controller/workers/workers.hpp"

#include "async/runner.hpp"
#include "controller/views/parties.hpp"
#include "controller/workers/summoner.hpp"

namespace drover::controller {

Task<void> run_workers(Host& host) {
  async::Runner runner(host.world().clock, {}, std::bind_front(&Host::report_trouble, &host));
  runner.start(party::provisioner, [&] { return run_provisioner(host); });
  runner.start(party::firewaller, [&] { return run_firewaller(host); });
  runner.start(party::min_units, [&] { return run_min_units(host); });
  runner.start(party::cleaner, [&] { return run_cleaner(host); });

  async::Runner observers(host.world().clock, {},
                          [&](const std::string& worker, const Error& error) {
                            host.log(wire::LogLevel::error, worker, error.message());
                          });
  observers.start("provider", [&] { return host.provider().run(); });
  observers.start("elector", [&] { return run_elector(host); });
  observers.start("healer", [&] { return run_healer(host); });
  observers.start("rollouts", [&] { return run_rollouts(host); });
  observers.start("summoner", [&] { return run_summoner(host); });
  co_await runner.run(observers.run(async::forever()));
}

}  // namespace drover::controller
