#include "remote/cleanup.hpp"

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/this_coro.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "async/clock.hpp"

namespace drover::remote {

Task<void> cleaning_up_on_failure(Task<void> work, std::function<Task<void>()> clean_up) {
  namespace asio = boost::asio;
  const auto executor = co_await asio::this_coro::executor;
  std::exception_ptr failure;
  try {
    co_await std::move(work);
    co_return;
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  co_await asio::this_coro::throw_if_cancelled(false);
  co_await asio::co_spawn(
      executor, try_briefly(async::task_of(std::move(clean_up))),
      asio::bind_cancellation_slot(asio::cancellation_slot(), asio::use_awaitable));
  co_await asio::this_coro::throw_if_cancelled(true);
  std::rethrow_exception(failure);
}

Task<void> try_briefly(Task<void> task) {
  async::SystemClock clock;
  co_await async::attempt(async::within(clock, 10s, std::move(task)));
}

}  // namespace drover::remote
