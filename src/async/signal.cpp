#include "async/signal.hpp"

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "async/loop.hpp"

namespace drover::async {

/// Every wait of every task comes through here, so it is made of few allocations.
struct Signal::Waiter {
  virtual ~Waiter() = default;
  virtual void resume(boost::system::error_code reason) = 0;

  static void wake(std::shared_ptr<Waiter> waiter, boost::system::error_code reason) {
    waiter->is_woken = true;
    boost::asio::post(Loop::current().context(),
                      [woken = std::move(waiter), reason] { woken->resume(reason); });
  }

  std::list<std::shared_ptr<Waiter>>::iterator position;
  bool is_woken = false;
};

Signal::~Signal() {
  for (const auto& waiter : waiters_) Waiter::wake(waiter, boost::asio::error::operation_aborted);
}

Task<void> Signal::wait() {
  const auto enlist = [this]<typename Handler>(Handler handler) {
    struct WaitingTask final : Waiter {
      explicit WaitingTask(Handler given) : next(std::move(given)) {}
      void resume(boost::system::error_code reason) override { next(reason); }
      Handler next;
    };
    auto slot = boost::asio::get_associated_cancellation_slot(handler);
    const std::shared_ptr<Waiter> waiter = std::make_shared<WaitingTask>(std::move(handler));
    waiter->position = waiters_.insert(waiters_.end(), waiter);

    if (!slot.is_connected()) return;
    slot.assign([this, weak = std::weak_ptr(waiter)](boost::asio::cancellation_type) {
      const auto cancelled = weak.lock();
      if (!cancelled || cancelled->is_woken) return;
      waiters_.erase(cancelled->position);
      Waiter::wake(cancelled, boost::asio::error::operation_aborted);
    });
  };
  return boost::asio::async_initiate<decltype(boost::asio::use_awaitable),
                                     void(boost::system::error_code)>(enlist,
                                                                      boost::asio::use_awaitable);
}

void Signal::notify() {
  for (const auto& waiter : std::exchange(waiters_, {})) Waiter::wake(waiter, {});
}

}  // namespace drover::async
