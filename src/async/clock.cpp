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

/// A controller has such a wait for every unit. A race would cost two more tasks, and an exception.
Task<void> SystemClock::wait_for(std::shared_ptr<Signal> signal, Duration limit,
                                 std::function<bool()> is_over) {
  boost::asio::steady_timer timer(Loop::current().context(), limit);
  timer.async_wait([signal](const boost::system::error_code& cancellation) {
    if (!cancellation) signal->notify();
  });
  while (!is_over() && std::chrono::steady_clock::now() < timer.expiry()) co_await signal->wait();
}

Task<void> Clock::wait_for(std::shared_ptr<Signal> signal, Duration limit,
                           std::function<bool()> is_over) {
  const auto wait = [&]() -> Task<void> {
    while (!is_over()) co_await signal->wait();
  };
  co_await race(wait(), sleep(limit));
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
