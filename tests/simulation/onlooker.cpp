#include "simulation/onlooker.hpp"

namespace drover::simulation {

Onlooker::Onlooker(World& world, Duration longest_stall, Findings& findings)
    : stage_(world.stage),
      longest_stall_(longest_stall),
      findings_(findings),
      link_(stage_.clock, world.network.dialer_for("onlooker"),
            {.model = model_name, .secret = user_secret}) {}

Task<void> Onlooker::run() {
  return async::race(link_.run(), follow_despite_losses());
}

Task<void> Onlooker::follow_despite_losses() {
  for (;;) {
    const std::shared_ptr<api::Client> client = co_await link_.connection();
    auto ending = co_await async::attempt(follow(*client));
    if (!ending.failed_with(ErrorKind::disconnected)) ending.value();
    co_await stage_.clock.sleep(10ms);
  }
}

Task<void> Onlooker::follow(api::Client& client) {
  const wire::WatchEvent first =
      co_await client.call(wire::client::watch, {.kind = wire::client::events_kind});
  findings_.replay.take_all(first.event);
  for (;;) {
    if (stage_.random.one_in(10)) co_await stage_.clock.sleep(stage_.random.up_to(longest_stall_));
    co_await read(client, first.watcher, 20s);
    const wire::ModelStatus status = co_await client.call(wire::client::status, {});
    // With no event since the last read, the status in between is the one that was told.
    if (co_await read(client, first.watcher, 1ms)) continue;
    ++findings_.comparisons;
    if (encode(findings_.replay.status()) == encode(status)) continue;
    throw Error(ErrorKind::failed, "the events add up to\n{}\nbut the status is\n{}",
                encode(findings_.replay.status()), encode(status));
  }
}

Task<bool> Onlooker::read(api::Client& client, std::uint64_t watcher, Duration patience) {
  const std::vector<wire::WatchEvent> events =
      co_await client.call(wire::next, {.watchers = {watcher}, .wait_ms = patience.count()});
  if (events.empty()) co_return false;
  if (events.front().ended) throw events.front().ended->error();
  findings_.replay.take_all(events.front().event);
  co_return true;
}

}  // namespace drover::simulation
