#include "controller/workers/workers.hpp"

#include "async/runner.hpp"
#include "controller/views/parties.hpp"

namespace drover::controller {

Task<void> run_workers(Host& host) {
  async::Runner runner(host.world().clock, {}, std::bind_front(&Host::report_trouble, &host));
  runner.start(party::provisioner, [&] { return run_provisioner(host); });
  runner.start(party::firewaller, [&] { return run_firewaller(host); });
  runner.start(party::min_units, [&] { return run_min_units(host); });
  runner.start(party::cleaner, [&] { return run_cleaner(host); });
  co_await runner.run(async::forever());
}

}  // namespace drover::controller
