#include "controller/facades/conversation.hpp"

#include "api/server.hpp"

namespace drover::controller {
namespace {

Task<wire::Reply> deny_call(std::uint64_t id) {
  co_return wire::Reply{.id = id, .error = wire::Fault::of(api::permission_denied())};
}

}  // namespace

Task<void> converse(Session& session, api::Channel& channel, const Facades& facades) {
  const auto answer = [&](wire::Request request) {
    if (!session.may_call(request)) return deny_call(request.id);
    return facades.answer(session, std::move(request));
  };
  const auto serve = [&]() -> Task<void> {
    co_await channel.handshake();
    co_await api::serve(channel,
                        {.is_logged_in = [&] { return session.is_logged_in(); }, .answer = answer});
  };
  co_await async::race(serve(), session.until_over());
}

}  // namespace drover::controller
