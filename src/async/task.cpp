#include "async/task.hpp"

#include <boost/asio/error.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "async/loop.hpp"
#include "async/signal.hpp"

namespace drover::async {

bool is_cancellation(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const boost::system::system_error& error) {
    return error.code() == boost::asio::error::operation_aborted;
  } catch (const std::exception&) {
    return false;
  }
}

Task<void> yield() {
  return boost::asio::post(Loop::current().context(), boost::asio::use_awaitable);
}

Task<void> forever() {
  Signal never;
  co_await never.wait();
}

}  // namespace drover::async
