#include "async/descriptors.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <thread>

#include "async/loop.hpp"

namespace drover::async {
namespace {

/// Lets Asio wait on a descriptor that somebody else closes.
struct Borrowed {
  explicit Borrowed(int fd) : stream(Loop::current().context(), fd) {}
  ~Borrowed() { stream.release(); }

  boost::asio::posix::stream_descriptor stream;
};

bool is_readable(int fd) {
  pollfd wanted{.fd = fd, .events = POLLIN};
  return poll(&wanted, 1, 0) > 0;
}

}  // namespace

Task<void> readable(int fd) {
  // epoll refuses plain files, which always end here. Yielding keeps a flood from starving others.
  if (is_readable(fd)) co_return co_await yield();

  // Asio can hand an event that it holds for a descriptor that has gone to the next one registered.
  Borrowed borrowed(fd);
  const auto start = [&](auto handler) {
    // Asio makes it non-blocking. A terminal would pass that on to the output, and to the shell.
    const int flags = fd == STDIN_FILENO ? fcntl(fd, F_GETFL) : -1;
    borrowed.stream.async_wait(boost::asio::posix::descriptor_base::wait_read, std::move(handler));
    if (flags >= 0) fcntl(fd, F_SETFL, flags);
  };
  while (!is_readable(fd)) {
    co_await boost::asio::async_initiate<decltype(boost::asio::use_awaitable),
                                         void(boost::system::error_code)>(
        start, boost::asio::use_awaitable);
  }
}

Task<void> send_all(int fd, std::string bytes) {
  Borrowed borrowed(fd);
  co_await boost::asio::async_write(borrowed.stream, boost::asio::buffer(bytes),
                                    boost::asio::use_awaitable);
}

Task<void> interruption() {
  boost::asio::signal_set signals(Loop::current().context(), SIGINT, SIGTERM);
  co_await signals.async_wait(boost::asio::use_awaitable);
}

Task<void> off_loop(std::function<void()> work) {
  std::jthread thread;
  const auto start = [&, &loop = Loop::current()](auto handler) {
    thread = std::jthread([&work, &loop, resume = std::move(handler)]() mutable {
      std::exception_ptr error;
      try {
        work();
      } catch (const std::exception&) {
        error = std::current_exception();
      }
      boost::asio::post(loop.context(), [resume = std::move(resume), error]() mutable {  //
        resume(error);
      });
    });
  };
  co_await boost::asio::async_initiate<decltype(boost::asio::use_awaitable),
                                       void(std::exception_ptr)>(start, boost::asio::use_awaitable);
}

}  // namespace drover::async
