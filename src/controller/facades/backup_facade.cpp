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
  add_for_admin(facades, wire::backup::take, take_backup);
  add_for_admin(facades, wire::backup::read, read_backup);
}

}  // namespace drover::controller
