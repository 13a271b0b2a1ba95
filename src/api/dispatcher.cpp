#include "api/dispatcher.hpp"

namespace drover::api {
namespace {

Task<wire::Reply> ready_reply(wire::Reply reply) {
  co_return reply;
}

}  // namespace

void check_granted(bool is_granted) {
  if (!is_granted) throw permission_denied();
}

Task<wire::Reply> refuse(std::uint64_t id, const Error& error) {
  return ready_reply(wire::Reply::refusal(id, error));
}

wire::ItemResult failure_of(const std::exception_ptr& failure) {
  if (async::is_cancellation(failure)) std::rethrow_exception(failure);
  return {.error = wire::Fault::of(to_error(failure))};
}

void add_failure(std::vector<wire::ItemResult>& results, const std::exception_ptr& failure) {
  results.push_back(failure_of(failure));
}

}  // namespace drover::api
