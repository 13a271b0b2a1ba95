#include "controller/facades/conversation.hpp"

#include "api/server.hpp"
#include "base/log.hpp"
#include "controller/access/audited_calls.hpp"

namespace drover::controller {
namespace {

Task<wire::Reply> answer_if_granted(Session& session, const Facades& facades,
                                    wire::Request request) {
  if (!session.may_call(request)) return api::refuse(request.id, api::permission_denied());
  return facades.answer(session, std::move(request));
}

AuditLog::Record record_of_call(const Session& session, const wire::Request& request) {
  AuditLog::Record record = audit_record_of(request);
  record.time = session.lobby().world.clock.now();
  record.user = session.bearer().user;
  record.token = session.bearer().token;
  record.command = session.command();
  if (session.has_model() && request.facade == wire::client::status.facade) {
    record.model = session.state().info().name;
    record.model_uuid = session.state().info().uuid;
  } else {
    record.model = model_named_in(request);
    record.model_uuid = session.lobby().models.uuid_of(record.model).value_or("");
  }
  return record;
}

/// The record is durable before the call begins. Only `admin` goes on without one, since somebody
/// must be able to take a backup and mend things when the store is full.
Task<wire::Reply> answer_on_record(Session& session, const Facades& facades,
                                   wire::Request request) {
  AuditLog& log = session.lobby().audit_log;
  AuditLog::Record record = record_of_call(session, request);
  auto key = co_await async::attempt(log.add(record));
  if (!key.ok() && !session.is_admin()) {
    co_return wire::Reply::refusal(request.id, key.error());
  }
  if (!key.ok()) log_warning("the audit log lacks {}: {}", encode(record), key.error().message());

  wire::Reply reply = co_await answer_if_granted(session, facades, std::move(request));
  record.ending = ending_of(reply);
  // If this fails, the record rightly goes on saying that the ending is not known.
  if (key.ok()) co_await async::attempt(log.rewrite(key.value(), std::move(record)));
  co_return reply;
}

}  // namespace

Task<void> converse(Session& session, api::Channel& channel, const Facades& facades) {
  const auto answer = [&](wire::Request request) {
    const bool goes_on_record = !session.bearer().user.empty() && is_audited(request);
    return (goes_on_record ? answer_on_record : answer_if_granted)(session, facades,
                                                                   std::move(request));
  };
  const auto serve = [&]() -> Task<void> {
    co_await channel.handshake();
    co_await api::serve(channel,
                        {.is_logged_in = [&] { return session.is_logged_in(); }, .answer = answer});
  };
  co_await async::race(serve(), session.until_over());
}

}  // namespace drover::controller
