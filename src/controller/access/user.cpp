#include "controller/access/user.hpp"

#include <algorithm>

#include "base/digest.hpp"

namespace drover::controller {
namespace {

constexpr std::size_t longest_user_name = 64;
constexpr std::size_t most_tokens_of_a_user = 100;
constexpr Duration longest_user_token_life = 24h * 3650;

bool has_expired(const Token& token, Timestamp now) {
  return token.info.expires && *token.info.expires <= now;
}

}  // namespace

Level User::level_in(const std::string& model_uuid) const {
  if (name == wire::users::admin) return Level::admin;
  const auto found = access.find(model_uuid);
  return found == access.end() ? Level::none : found->second;
}

const Token* User::valid_token(const std::string& id, Timestamp now) const {
  const auto found =
      std::ranges::find_if(tokens, [&](const Token& token) { return token.info.id == id; });
  return found == tokens.end() || has_expired(*found, now) ? nullptr : &*found;
}

bool is_user_name(std::string_view name) {
  return !name.empty() && name.size() <= longest_user_name && name[0] >= 'a' && name[0] <= 'z' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_@") == std::string::npos;
}

void check_new_user_name(const std::string& name) {
  if (name == wire::users::dashboard) {
    throw Error(ErrorKind::invalid, "the name '{}' is kept for the audit log", name);
  }
  if (is_user_name(name)) return;
  throw Error(ErrorKind::invalid, "'{}' is not a user's name", name)
      .with_hint("use up to {} lower-case letters, digits and . - _ @, and begin with a letter",
                 longest_user_name);
}

std::optional<Bearer> claim_in(const std::string& token) {
  const std::vector<std::string> parts = split(token, ':');
  if (parts.size() != 3 || !is_user_name(parts[0]) || parts[1].empty()) return std::nullopt;
  return Bearer{.user = parts[0], .token = parts[1]};
}

wire::users::NewToken give_token(User& user, std::optional<std::int64_t> valid_ms, Timestamp now,
                                 Random& random) {
  if (valid_ms && (*valid_ms < 1 || Duration(*valid_ms) > longest_user_token_life)) {
    throw Error(ErrorKind::limit, "a token may be valid for 1ms to {}, or else until it is revoked",
                format_duration(longest_user_token_life));
  }
  std::erase_if(user.tokens, [&](const Token& token) { return has_expired(token, now); });
  if (user.tokens.size() >= most_tokens_of_a_user) {
    throw Error(ErrorKind::limit, "a user may have at most {} tokens", most_tokens_of_a_user)
        .with_hint("`drover users` lists them, and `drover revoke-token` removes one");
  }
  constexpr std::size_t bytes_of_id = 6;
  wire::users::NewToken made{.info = {.id = to_hex(random.bytes(bytes_of_id)), .created = now}};
  if (valid_ms) made.info.expires = now + *valid_ms;
  made.token = fmt::format("{}:{}:{}", user.name, made.info.id, random.token());
  user.tokens.push_back({made.info, sha256(made.token)});
  return made;
}

void revoke_token(User& user, const std::string& id) {
  if (std::erase_if(user.tokens, [&](const Token& token) { return token.info.id == id; }) == 0) {
    throw Error(ErrorKind::not_found, "user '{}' has no token '{}'", user.name, id)
        .with_hint("`drover users` lists the tokens");
  }
}

void set_access(User& user, const std::string& model_uuid, Level level) {
  if (user.name == wire::users::admin) {
    throw Error(ErrorKind::refused, "user '{}' always has all access to every model", user.name);
  }
  if (level == Level::none) {
    user.access.erase(model_uuid);
  } else {
    user.access[model_uuid] = level;
  }
}

Level level_after_revoking(Level held, Level revoked) {
  if (revoked == Level::none) {
    throw Error(ErrorKind::invalid, "the level to revoke must be read, write or admin");
  }
  return std::min(held, static_cast<Level>(static_cast<int>(revoked) - 1));
}

}  // namespace drover::controller
