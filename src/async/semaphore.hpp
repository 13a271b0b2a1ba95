#pragma once

#include <cstddef>
#include <list>
#include <memory>

#include "async/signal.hpp"

namespace drover::async {

/// Lets a number of tasks through at a time, in the order that they came.
class Semaphore {
  struct Release {
    void operator()(Semaphore* semaphore) const { semaphore->release(); }
  };

 public:
  /// Gives its place back when it goes.
  using Permit = std::unique_ptr<Semaphore, Release>;

  explicit Semaphore(std::size_t places) : free_(places) {}

  Task<Permit> acquire();

 private:
  struct Waiting {
    Permit permit;
    Signal granted;
  };

  void release();

  std::size_t free_;
  std::list<Waiting*> queue_;
};

}  // namespace drover::async
