#include "async/worker.hpp"

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/this_coro.hpp>

#include "async/loop.hpp"
#include "base/log.hpp"

namespace drover::async {

namespace asio = boost::asio;

struct Worker::Child {
  Task<void> task;
  /// Shared with the completion handler, which uses the slot until it has returned.
  std::shared_ptr<asio::cancellation_signal> cancel = std::make_shared<asio::cancellation_signal>();
};

Worker::Worker() = default;
Worker::~Worker() = default;

Task<void> Worker::run(Task<void> body) {
  running_ = true;
  for (const auto& [id, child] : children_) launch(id);
  spawn(run_body(std::move(body)));

  std::exception_ptr cancellation;
  try {
    while (!ending_) co_await changed_.wait();
  } catch (const boost::system::system_error&) {
    cancellation = std::current_exception();
  }
  ending_ = true;
  for (const auto& [id, child] : children_) child->cancel->emit(asio::cancellation_type::terminal);

  // The children must be awaited even by a task that has been cancelled, once or again.
  co_await asio::this_coro::throw_if_cancelled(false);
  while (!children_.empty()) {
    try {
      co_await changed_.wait();
    } catch (const boost::system::system_error&) {
      cancellation = std::current_exception();
    }
  }
  co_await asio::this_coro::throw_if_cancelled(true);

  if (first_error_) std::rethrow_exception(first_error_);
  if (cancellation) std::rethrow_exception(cancellation);
}

void Worker::spawn(Task<void> child) {
  if (ending_) return;
  const std::uint64_t id = next_id_++;
  children_.emplace(id, std::make_unique<Child>(Child{.task = std::move(child)}));
  if (running_) launch(id);
}

void Worker::stop() {
  ending_ = true;
  changed_.notify();
}

Task<void> Worker::run_body(Task<void> body) {
  co_await std::move(body);
  stop();
}

void Worker::launch(std::uint64_t id) {
  Loop::current().post([this, id] {
    if (ending_) return on_child_end(id, nullptr);
    Child& child = *children_.at(id);
    auto on_end = [this, id, cancel = child.cancel](const std::exception_ptr& error) {
      // Posted, so that the child's frame and arguments are gone before anyone hears of its end.
      Loop::current().post([this, id, cancel, error] { on_child_end(id, error); });
    };
    asio::co_spawn(Loop::current().context(), std::move(child.task),
                   asio::bind_cancellation_slot(child.cancel->slot(), std::move(on_end)));
  });
}

void Worker::on_child_end(std::uint64_t id, const std::exception_ptr& error) {
  children_.erase(id);
  if (error && !is_cancellation(error)) {
    if (first_error_) {
      // Everyone who used a connection reports its loss, and once is enough.
      const Error later = to_error(error);
      if (later.kind() != ErrorKind::disconnected) {
        log_warning("while a worker was ending: {}", later.message());
      }
    } else {
      first_error_ = error;
    }
    ending_ = true;
  } else if (error && !ending_) {
    first_error_ = std::make_exception_ptr(
        Error(ErrorKind::internal, "a task was cancelled while its owner still needed it"));
    ending_ = true;
  }
  if (ending_) changed_.notify();
}

Task<void> run_all(std::vector<Task<void>> tasks) {
  if (tasks.empty()) co_return;
  Worker worker;
  std::size_t left = tasks.size();
  const auto counted = [&](Task<void> task) -> Task<void> {
    co_await std::move(task);
    if (--left == 0) worker.stop();
  };
  for (Task<void>& task : tasks) worker.spawn(counted(std::move(task)));
  co_await worker.run(forever());
}

Task<void> race(Task<void> first, Task<void> second) {
  Worker worker;
  const auto then_stop = [&](Task<void> task) -> Task<void> {
    co_await std::move(task);
    worker.stop();
  };
  worker.spawn(then_stop(std::move(first)));
  co_await worker.run(std::move(second));
}

}  // namespace drover::async
