#pragma once

#include <boost/asio/awaitable.hpp>
#include <exception>
#include <type_traits>
#include <utility>

#include "base/error.hpp"

namespace drover {

/// A coroutine, which starts when it is awaited. It takes its arguments by value unless their
/// owner outlives it.
///
/// A cancelled task throws from its present wait and from every later one. That exception is no
/// `Error`, so `catch (const Error&)` and `attempt` let it pass.
template <typename T>
using Task = boost::asio::awaitable<T>;

}  // namespace drover

namespace drover::async {

bool is_cancellation(const std::exception_ptr& exception);

/// Gives a task's failure as a value, since a `catch` block cannot await.
template <typename T, typename Value = std::conditional_t<std::is_void_v<T>, Nothing, T>>
Task<Outcome<Value>> attempt(Task<T> task) {
  try {
    if constexpr (std::is_void_v<T>) {
      co_await std::move(task);
      co_return Nothing{};
    } else {
      co_return co_await std::move(task);
    }
  } catch (const std::exception&) {
    if (is_cancellation(std::current_exception())) throw;
    co_return to_error(std::current_exception());
  }
}

/// Runs the task that `make` returns, and keeps `make` alive meanwhile. A coroutine lambda that
/// captures needs this whenever it outlives the expression that calls it.
template <typename Make>
std::invoke_result_t<Make&> task_of(Make make) {
  co_return co_await make();
}

/// Lets everything else that is ready run first.
Task<void> yield();

/// Waits until it is cancelled.
Task<void> forever();

}  // namespace drover::async
