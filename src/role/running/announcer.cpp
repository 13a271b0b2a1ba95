#include "role/running/announcer.hpp"

#include "async/descriptors.hpp"
#include "role/running/tools.hpp"

namespace drover::role {

Task<void> Announcer::run() {
  constexpr Duration shortest_showing = 100ms;
  for (;;) {
    while (doing_ == shown_) co_await changed_.wait();
    const std::string doing = doing_;
    co_await async::off_loop([&] { set_status("maintenance", doing); });
    shown_ = doing;
    changed_.notify();
    co_await clock_.sleep(shortest_showing);
  }
}

void Announcer::say(std::string doing) {
  doing_ = std::move(doing);
  changed_.notify();
}

Task<void> Announcer::say_now(std::string doing) {
  say(std::move(doing));
  while (shown_ != doing_) co_await changed_.wait();
}

}  // namespace drover::role
