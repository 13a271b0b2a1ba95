#pragma once

// Users, their tokens, their access to each model, and the audit log.

#include <map>

#include "base/time.hpp"
#include "wire/envelope.hpp"

namespace drover::wire::users {

/// It is always there, may do everything, and also logs in with the home's own secret.
constexpr const char* admin = "admin";

/// Stands in the audit log for whoever holds a link to the dashboard.
constexpr const char* dashboard = "dashboard";

/// Each includes those before it.
enum class Level { none, read, write, admin };
BOOST_DESCRIBE_ENUM(Level, none, read, write, admin)

struct TokenInfo {
  std::string id;
  Timestamp created = 0;
  std::optional<Timestamp> expires;
};
DROVER_FIELDS(TokenInfo, id, created, expires)

struct UserInfo {
  std::string name;
  std::map<std::string, Level> access;  ///< By the model's name.
  std::vector<TokenInfo> tokens;
};
DROVER_FIELDS(UserInfo, name, access, tokens)

struct AddToken {
  std::string user;
  std::optional<std::int64_t> valid_ms;  ///< None for a token that lasts until it is revoked.
};
DROVER_FIELDS(AddToken, user, valid_ms)

struct NewToken {
  TokenInfo info;
  std::string token;  ///< The `secret` of a login. Only its hash is kept.
};
DROVER_FIELDS(NewToken, info, token)

struct RevokeToken {
  std::string user;
  std::string id;
};
DROVER_FIELDS(RevokeToken, user, id)

struct Grant {
  std::string user;
  std::string model;
  Level level = Level::none;
};
DROVER_FIELDS(Grant, user, model, level)

/// `unknown` while the call runs, and for good if its caller or the controller went away meanwhile.
enum class Ending { unknown, done, failed, denied };
BOOST_DESCRIBE_ENUM(Ending, unknown, done, failed, denied)

struct AuditRecord {
  Timestamp time = 0;
  std::string user;
  std::string token;  ///< Its id. Empty for the home's own secret, and for the dashboard.
  std::string model;
  std::string model_uuid;
  std::string command;  ///< What the client says was typed.
  std::string method;   ///< "Client.Deploy"
  std::string items;    ///< JSON without the values that may be secret, cut short if it is long.
  Ending ending = Ending::unknown;
};
DROVER_FIELDS(AuditRecord, time, user, token, model, model_uuid, command, method, items, ending)

struct ReadAudit {
  std::string model;     ///< Empty for all.
  std::string user;      ///< Likewise.
  std::size_t last = 0;  ///< Only this many of the newest; 0 for as many as an answer holds.
};
DROVER_FIELDS(ReadAudit, model, user, last)

/// The caller comes first. Only `admin` is shown all; another sees others' access to the models
/// that they administer, and not their tokens.
inline constexpr Method<Nothing, std::vector<UserInfo>> list{"Users", "List"};

/// Makes the user, with a first token.
inline constexpr Method<AddToken, NewToken> add{"Users", "Add"};
inline constexpr Method<std::string, Nothing> remove{"Users", "Remove"};
inline constexpr Method<AddToken, NewToken> add_token{"Users", "AddToken"};
inline constexpr Method<RevokeToken, Nothing> revoke_token{"Users", "RevokeToken"};

/// Sets the access to exactly this level.
inline constexpr Method<Grant, Nothing> grant{"Users", "Grant"};

/// Lowers the access to below this level, unless it is there. Gives what is left.
inline constexpr Method<Grant, Level> revoke{"Users", "Revoke"};

/// The oldest comes first.
inline constexpr Method<ReadAudit, std::vector<AuditRecord>> audit{"Users", "Audit"};

}  // namespace drover::wire::users
