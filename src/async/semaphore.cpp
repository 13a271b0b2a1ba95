#include "async/semaphore.hpp"

namespace drover::async {

Task<Semaphore::Permit> Semaphore::acquire() {
  if (free_ > 0) {
    --free_;
    co_return Permit(this);
  }
  Waiting waiting;
  const auto position = queue_.insert(queue_.end(), &waiting);
  try {
    co_await waiting.granted.wait();
  } catch (...) {
    if (!waiting.permit) queue_.erase(position);
    throw;
  }
  co_return std::move(waiting.permit);
}

void Semaphore::release() {
  if (queue_.empty()) {
    ++free_;
    return;
  }
  Waiting* next = queue_.front();
  queue_.pop_front();
  next->permit = Permit(this);
  next->granted.notify();
}

}  // namespace drover::async
