#pragma once

#include <string>
#include <vector>

#include "support/expect.hpp"
#include "support/virtual_clock.hpp"

namespace drover::async {

/// Tasks on virtual time that write down what happens to them.
class Scenario : public testing::Test {
 protected:
  using Events = std::vector<std::string>;

  void run(Task<void> task) { clock.run(loop, std::move(task)); }
  Error failure_of(Task<void> task) {
    return test::error_of([&] { run(std::move(task)); });
  }

  /// Lets every other task run until it waits.
  Task<void> settle() { return clock.sleep(0ms); }

  Task<void> work(std::string name, Duration duration) {
    try {
      co_await clock.sleep(duration);
    } catch (...) {
      events.push_back(name + " cancelled");
      throw;
    }
    events.push_back(name + " done");
  }

  Task<void> fail(std::string message, Duration after, ErrorKind kind = ErrorKind::failed) {
    co_await clock.sleep(after);
    throw Error(kind, "{}", message);
  }

  template <typename... Tasks>
  static Task<void> together(Tasks... tasks) {
    std::vector<Task<void>> all;
    (all.push_back(std::move(tasks)), ...);
    return run_all(std::move(all));
  }

  Loop loop;
  test::VirtualClock clock;
  Events events;
};

}  // namespace drover::async
