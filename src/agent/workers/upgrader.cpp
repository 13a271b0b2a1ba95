#include "agent/workers/upgrader.hpp"

#include <fcntl.h>

#include "async/descriptors.hpp"
#include "base/digest.hpp"
#include "base/fingerprint.hpp"
#include "base/kernel.hpp"
#include "wire/upgrader_facade.hpp"

namespace drover::agent {
namespace {

Descriptor open_own_program() {
  return open_file("/proc/self/exe", O_RDONLY);
}

class Upgrader {
 public:
  Upgrader(Station& station, Programs& programs)
      : station_(station),
        programs_(programs),
        running_{.processor = kernel_names().machine, .stamp = stamp_of(open_own_program())} {}

  Task<void> run() {
    if (const std::string failed = programs_.failed_trial(); !failed.empty()) {
      co_await give_up(failed, fmt::format("the new one ended, or did not log in within {}, and "
                                           "the agent's log there may say why",
                                           format_duration(time_of_trial)));
    }
    for (;;) {
      const std::string wanted = co_await station_.link.call(wire::upgrader::await_turn, running_);
      if (wanted.empty()) {
        co_await async::off_loop([&] { running_.digest = digest_of(open_own_program()); });
        continue;
      }
      const auto outcome = co_await async::attempt(upgrade_to(wanted));
      co_await give_up(wanted, outcome.error().message());
    }
  }

 private:
  /// It ends only with an error.
  Task<void> upgrade_to(std::string digest) {
    co_await fetch(digest);
    co_await programs_.check(station_.clock, digest);
    station_.log.say(station_.config.machine, wire::LogLevel::info,
                     fmt::format("has fetched {}, and will start it between hooks", digest));
    for (;;) {
      while (station_.errands.any()) co_await station_.errands.ended().wait();
      const async::Semaphore::Permit no_hook = co_await station_.hook_lock.acquire();
      // The round trip also delivers what the last hook had to tell.
      station_.log.say(station_.config.machine, wire::LogLevel::info, "starting the new agent");
      co_await station_.log.flush();
      if (!station_.errands.any()) programs_.begin_trial(digest);
    }
  }

  Task<void> fetch(std::string digest) {
    const Descriptor file = programs_.create(digest);
    wire::upgrader::Read request{.processor = running_.processor, .digest = digest};
    for (;;) {
      const std::string piece =
          from_base64(co_await station_.link.call(wire::upgrader::read, request));
      if (piece.empty()) co_return;
      write_all(file.get(), piece);
      request.offset += std::ssize(piece);
    }
  }

  Task<void> give_up(std::string digest, std::string reason) {
    co_await station_.link.call(wire::upgrader::fail,
                                {running_.processor, std::move(digest), valid_utf8(reason)});
    programs_.clear_away();
  }

  Station& station_;
  Programs& programs_;
  wire::upgrader::Running running_;
};

}  // namespace

Task<void> run_upgrader(Station& station, Programs& programs) {
  Upgrader upgrader(station, programs);
  co_await upgrader.run();
}

}  // namespace drover::agent
