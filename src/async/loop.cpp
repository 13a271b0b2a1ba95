#include "async/loop.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <csignal>

namespace drover::async {
namespace {

thread_local Loop* current_loop = nullptr;

}  // namespace

Loop::Loop() : context_(std::make_unique<boost::asio::io_context>(1)) {
  if (current_loop != nullptr) throw Error(ErrorKind::internal, "this thread has a loop already");
  current_loop = this;
  // A closed pipe is an error for the one task that writes to it, not the end of the process.
  std::signal(SIGPIPE, SIG_IGN);
  // If whoever started this process ignored SIGCHLD, children would leave no exit status.
  std::signal(SIGCHLD, SIG_DFL);
}

Loop::~Loop() {
  context_.reset();
  current_loop = nullptr;
}

Loop& Loop::current() {
  if (current_loop == nullptr) throw Error(ErrorKind::internal, "this thread has no loop");
  return *current_loop;
}

void Loop::run(Task<void> task) {
  drive(std::move(task), [this] { context_->run_one(); });
}

void Loop::run_without_blocking(Task<void> task, const std::function<void()>& when_idle) {
  drive(std::move(task), [&] {
    if (context_->poll_one() == 0) when_idle();
  });
}

void Loop::post(std::function<void()> action) {
  boost::asio::post(*context_, std::move(action));
}

void Loop::drive(Task<void> task, const std::function<void()>& step) {
  context_->restart();
  const auto keep_running = boost::asio::make_work_guard(*context_);
  std::optional<std::exception_ptr> ending;
  boost::asio::co_spawn(*context_, std::move(task),
                        [&ending](const std::exception_ptr& error) { ending = error; });
  while (!ending) step();
  if (*ending) std::rethrow_exception(*ending);
}

}  // namespace drover::async
