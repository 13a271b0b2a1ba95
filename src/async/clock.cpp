#include "async/clock.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "async/loop.hpp"

namespace drover::async {

Duration SystemClock::elapsed() const {
  return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now().time_since_epoch());
}

Task<void> SystemClock::sleep(Duration duration) {
  boost::asio::steady_timer timer(Loop::current().context(), duration);
  co_await timer.async_wait(boost::asio::use_awaitable);
}

Task<bool> within(Clock& clock, Duration limit, Task<void> task) {
  bool finished = false;
  const auto note_end = [&]() -> Task<void> {
    co_await std::move(task);
    finished = true;
  };
  co_await race(note_end(), clock.sleep(limit));
  co_return finished;
}

}  // namespace drover::async
