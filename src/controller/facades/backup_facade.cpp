#include "wire/backup_facade.hpp"

#include "base/digest.hpp"
#include "controller/backup/taking.hpp"
#include "controller/facades/facades.hpp"

namespace drover::controller {
namespace {

Task<void> take_backup(Session& session, Nothing /*item*/) {
  const Surroundings& world = session.lobby().world;
  co_await backup::take(world.store, Home(world.home), world.clock.now(),
                        std::bind_front(&backup::Spout::give, &session.backup()));
  co_await session.backup().give("");
}

Task<std::string> read_backup(Session& session, Nothing /*item*/) {
  co_return to_base64(co_await session.backup().take());
}

}  // namespace

void add_backup_facade(Facades& facades) {
  const auto admits = [](const Session& session) { return session.is_user(); };
  facades.add(wire::backup::take, admits, any_item, take_backup);
  facades.add(wire::backup::read, admits, any_item, read_backup);
}

}  // namespace drover::controller
