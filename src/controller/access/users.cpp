#include "controller/access/users.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/log.hpp"
#include "controller/ownership/following.hpp"
#include "model/layout.hpp"

namespace drover::controller {
namespace {

constexpr std::string_view users_prefix = "users/";
constexpr std::size_t most_users = 10'000;

std::string key_of_user(const std::string& name) {
  return std::string(users_prefix) + name;
}

Error no_such_user(const std::string& name) {
  return Error(ErrorKind::not_found, "there is no user '{}'", name)
      .with_hint("`drover add-user {}` makes one", name);
}

Task<void> drop_access_to_gone_models(store::Store& store, User& user) {
  const store::Listing models =
      co_await store.list(std::string(model::catalogue_prefix), store::Detail::with_values);
  std::erase_if(user.access, [&](const auto& granted) {
    return std::ranges::count(models.entries, granted.first, &store::Entry::value) == 0;
  });
}

}  // namespace

Users::Users(const Surroundings& surroundings) : world_(surroundings) {
  take({});
}

Task<void> Users::run() {
  return follow_prefix(world_, std::string(users_prefix), std::bind_front(&Users::take, this));
}

void Users::take(const store::Listing& listing) {
  if (listing.revision < listed_at_) return;
  listed_at_ = listing.revision;
  users_ = {{wire::users::admin, User{.name = wire::users::admin}}};
  revisions_.clear();
  for (const store::Entry& entry : listing.entries) {
    const std::string name = entry.key.substr(users_prefix.size());
    revisions_[name] = entry.revision;
    try {
      users_[name] = decode<User>(entry.value);
    } catch (const Error& error) {
      log_warning("user '{}' cannot log in, as the record is damaged: {}", name, error.message());
    }
  }
  changed_.notify();
}

Task<void> Users::catch_up() {
  take(co_await world_.store.list(std::string(users_prefix), store::Detail::with_values));
}

Task<std::optional<Bearer>> Users::authenticate(std::string secret) {
  if (secrets_equal(secret, world_.user_secret)) co_return Bearer{.user = wire::users::admin};
  const std::optional<Bearer> claim = claim_in(secret);
  if (!claim) co_return std::nullopt;

  // Another controller may have changed the record a moment ago.
  const std::optional<store::Entry> stored = co_await world_.store.get(key_of_user(claim->user));
  if (!stored) co_return std::nullopt;
  const auto known = revisions_.find(claim->user);
  if (known == revisions_.end() || known->second != stored->revision) co_await catch_up();

  const auto user = users_.find(claim->user);
  if (user == users_.end()) co_return std::nullopt;
  const Token* token = user->second.valid_token(claim->token, world_.clock.now());
  const bool is_genuine = token != nullptr && secrets_equal(sha256(secret), token->hash);
  co_return is_genuine ? claim : std::nullopt;
}

const User* Users::user_of(const Bearer& bearer) const {
  const auto found = users_.find(bearer.user);
  if (found == users_.end()) return nullptr;
  const User& user = found->second;
  const bool is_valid =
      bearer.token.empty() || user.valid_token(bearer.token, world_.clock.now()) != nullptr;
  return is_valid ? &user : nullptr;
}

Task<void> Users::add(std::string name, std::function<void(User&)> edit) {
  check_new_user_name(name);
  if (users_.size() >= most_users) {
    throw Error(ErrorKind::limit, "a controller may have at most {} users", most_users);
  }
  User user{.name = name};
  edit(user);
  if (name != wire::users::admin && co_await write_if_unchanged(name, 0, user)) co_return;
  throw Error(ErrorKind::already_exists, "user '{}' exists already", name)
      .with_hint("`drover add-token {}` makes another token", name);
}

Task<void> Users::change(std::string name, std::function<void(User&)> edit) {
  if (!is_user_name(name)) throw no_such_user(name);
  for (;;) {
    const std::optional<store::Entry> stored = co_await world_.store.get(key_of_user(name));
    if (!stored && name != wire::users::admin) throw no_such_user(name);
    User user = stored ? decode<User>(stored->value) : User{.name = name};
    edit(user);
    co_await drop_access_to_gone_models(world_.store, user);
    if (co_await write_if_unchanged(name, stored ? stored->revision : 0, user)) co_return;
  }
}

Task<void> Users::remove(std::string name) {
  if (name == wire::users::admin) {
    throw Error(ErrorKind::refused, "user '{}' cannot be removed", name)
        .with_hint("`drover revoke-token` takes back a token that was made for it");
  }
  if (!is_user_name(name)) throw no_such_user(name);
  for (;;) {
    const std::optional<store::Entry> stored = co_await world_.store.get(key_of_user(name));
    if (!stored) throw no_such_user(name);
    if (co_await write_if_unchanged(name, stored->revision, std::nullopt)) co_return;
  }
}

Task<bool> Users::write_if_unchanged(std::string name, store::Revision read,
                                     std::optional<User> user) {
  store::Write write{.key = key_of_user(name)};
  if (user) write.value = encode(*user);
  const bool is_written =
      (co_await world_.store.commit({.conditions = {{write.key, read}}, .writes = {write}}))
          .has_value();
  if (is_written) co_await catch_up();
  co_return is_written;
}

}  // namespace drover::controller
