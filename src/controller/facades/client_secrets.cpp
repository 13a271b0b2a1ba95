// The Client facade's methods for secrets.

#include "controller/facades/facades.hpp"
#include "model/rules/secrets.hpp"

namespace drover::controller {
namespace {

Task<std::string> change_one_secret(Session& session, wire::SecretChange change) {
  co_return co_await session.decide([&](model::Draft& draft) {
    return model::change_user_secret(draft, change, session.lobby().world.secrets_key);
  });
}

std::vector<wire::SecretInfo> all_secrets(Session& session, Nothing /*item*/) {
  std::vector<wire::SecretInfo> secrets;
  for (const auto& secret : session.state().records<model::Secret>())
    secrets.push_back(secret->info);
  return secrets;
}

wire::Bag reveal_secret(Session& session, const wire::client::ReadSecret& request) {
  return model::secret_content(session.state(), request.id, request.revision,
                               session.lobby().world.secrets_key);
}

std::map<int, Timestamp> revisions_of_secret(Session& session, const std::string& id) {
  std::map<int, Timestamp> times;
  for (const auto& revision :
       session.state().records<model::SecretRevision>(model::group::revisions_of(id))) {
    times[revision->number] = revision->created;
  }
  return times;
}

}  // namespace

void add_client_secrets(Facades& facades) {
  add_for_user(facades, Level::write, wire::client::change_secret, change_one_secret);
  add_for_user(facades, Level::read, wire::client::secrets, all_secrets);
  add_for_user(facades, Level::write, wire::client::read_secret, reveal_secret);
  add_for_user(facades, Level::read, wire::client::secret_revisions, revisions_of_secret);
}

}  // namespace drover::controller
