#pragma once

// A user's record in the store, and its rules.

#include "base/random.hpp"
#include "wire/users_facade.hpp"

namespace drover::controller {

using wire::users::Level;

struct Token {
  wire::users::TokenInfo info;
  std::string hash;
};
DROVER_FIELDS(Token, info, hash)

struct User {
  std::string name;

  /// By the model's UUID, so that a later model of the same name starts with no users.
  std::map<std::string, Level> access = {};
  std::vector<Token> tokens = {};

  Level level_in(const std::string& model_uuid) const;

  /// Null if it was revoked or has expired.
  const Token* valid_token(const std::string& id, Timestamp now) const;
};
DROVER_FIELDS(User, name, access, tokens)

/// Whom a connection has logged in as.
struct Bearer {
  std::string user;
  std::string token = {};  ///< Its id. Empty for the home's own secret.
};

bool is_user_name(std::string_view name);

/// Throws `invalid` for a name that no new user may have.
void check_new_user_name(const std::string& name);

/// Who a token says that it is. None for text that has not the form of one.
std::optional<Bearer> claim_in(const std::string& token);

/// Also forgets the user's tokens that have expired.
wire::users::NewToken give_token(User& user, std::optional<std::int64_t> valid_ms, Timestamp now,
                                 Random& random);
void revoke_token(User& user, const std::string& id);

void set_access(User& user, const std::string& model_uuid, Level level);

/// The level that is left when `revoked` and all above it are taken from `held`.
Level level_after_revoking(Level held, Level revoked);

}  // namespace drover::controller
