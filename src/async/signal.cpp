#include "async/signal.hpp"

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <functional>

#include "async/loop.hpp"

namespace drover::async {

struct Signal::Waiter {
  /// Empty once the waiter has been woken.
  std::function<void(boost::system::error_code)> resume;
  std::list<std::shared_ptr<Waiter>>::iterator position;

  void wake(boost::system::error_code reason) {
    Loop::current().post([next = std::exchange(resume, nullptr), reason] { next(reason); });
  }
};

Signal::~Signal() {
  for (const auto& waiter : waiters_) waiter->wake(boost::asio::error::operation_aborted);
}

Task<void> Signal::wait() {
  const auto enlist = [this](auto handler) {
    auto slot = boost::asio::get_associated_cancellation_slot(handler);
    auto held = std::make_shared<decltype(handler)>(std::move(handler));
    auto waiter = std::make_shared<Waiter>();
    waiter->resume = [held](boost::system::error_code reason) { (*held)(reason); };
    waiter->position = waiters_.insert(waiters_.end(), waiter);

    if (!slot.is_connected()) return;
    slot.assign([this, weak = std::weak_ptr(waiter)](boost::asio::cancellation_type) {
      const auto cancelled = weak.lock();
      if (!cancelled) return;
      waiters_.erase(cancelled->position);
      cancelled->wake(boost::asio::error::operation_aborted);
    });
  };
  return boost::asio::async_initiate<decltype(boost::asio::use_awaitable),
                                     void(boost::system::error_code)>(enlist,
                                                                      boost::asio::use_awaitable);
}

void Signal::notify() {
  for (const auto& waiter : std::exchange(waiters_, {})) waiter->wake({});
}

}  // namespace drover::async
