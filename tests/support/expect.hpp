#pragma once

#include <gmock/gmock.h>

#include "async/task.hpp"
#include "base/error.hpp"

namespace drover::test {

/// The error that `action` throws. Fails the test if it throws none.
template <typename Action>
Error error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "expected an error";
  return {ErrorKind::internal, "no error was thrown"};
}

template <typename T>
Task<Error> error_of(Task<T> task) {
  auto outcome = co_await async::attempt(std::move(task));
  co_return error_of([&] { outcome.value(); });
}

}  // namespace drover::test
