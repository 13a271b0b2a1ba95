#include "modules/transfer/agent/logins.hpp"

#include <algorithm>
#include <map>

#include "base/digest.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

/// Without comments, and without macros, which end at an empty line.
std::vector<std::string> netrc_words(std::string_view text) {
  const data::Regex word(R"re(macdef\s.*?(?:\n\r?\n|\Z)|(?<![^\n])[ \t]*#[^\n]*)re"
                         R"re(|"((?:[^"\\]|\\.)*)"|(\S+))re",
                         {.dot_all = true, .bytes = true});
  const data::Regex escaped(R"(\\(.))", {.bytes = true});
  std::vector<std::string> words;
  for (const data::RegexMatch& match : word.find_all(without_bom(text))) {
    const auto& written = match.groups[1] ? match.groups[1] : match.groups[2];
    if (written) words.push_back(escaped.substitute(*written, R"(\1)").first);
  }
  return words;
}

std::string quoted_parameter(const std::string& text) {
  return '"' + data::Regex(R"((["\\]))", {.bytes = true}).substitute(text, R"(\\\1)").first + '"';
}

/// RFC 7616. None for what it allows beyond MD5, SHA-256 and the protection "auth".
std::optional<std::string> digest_authorization(const HttpLogin& login, std::string_view challenge,
                                                const std::string& method, const Url& url) {
  const auto given = [&](const char* name) { return header_parameter(challenge, name); };
  const std::string algorithm = to_upper(given("algorithm").value_or("MD5"));
  if (algorithm != "MD5" && algorithm != "SHA-256") return std::nullopt;
  const auto hash = [&](const std::vector<std::string>& parts) {
    return checksum_of(content_of_bytes(join(parts, ":")), algorithm == "MD5" ? "md5" : "sha256");
  };
  const std::string realm = given("realm").value_or("");
  const std::string nonce = given("nonce").value_or("");
  std::string header = fmt::format(
      "Digest username={}, realm={}, nonce={}, uri={}, algorithm={}", quoted_parameter(login.user),
      quoted_parameter(realm), quoted_parameter(nonce), quoted_parameter(url.target()), algorithm);
  if (const auto opaque = given("opaque")) header += ", opaque=" + quoted_parameter(*opaque);

  std::vector<std::string> signed_parts{hash({login.user, realm, login.password}), nonce};
  if (const auto protections = given("qop")) {
    if (!data::Regex(R"(\bauth(?!-))").search(*protections)) return std::nullopt;
    const std::string own_nonce = SecureRandom().token();
    signed_parts.insert(signed_parts.end(), {"00000001", own_nonce, "auth"});
    header += ", qop=auth, nc=00000001, cnonce=" + quoted_parameter(own_nonce);
  }
  signed_parts.push_back(hash({method, url.target()}));
  return header + ", response=" + quoted_parameter(hash(signed_parts));
}

}  // namespace

std::optional<HttpLogin> login_for(const HttpRequest& request, const Url& url) {
  const bool is_unasked = request.sends_password_unasked;
  if (!request.user.empty()) return HttpLogin{request.user, request.password, is_unasked};
  if (url.user) return HttpLogin{*url.user, url.password, is_unasked};
  if (!request.uses_netrc || request.headers.has("Authorization")) return std::nullopt;
  const char* named = std::getenv("NETRC");
  return login_in_netrc(read_if_possible(named != nullptr ? named : expand_path("~/.netrc")),
                        url.host);
}

std::optional<HttpLogin> login_in_netrc(std::string_view text, const std::string& host) {
  const std::vector<std::string> words = netrc_words(text);
  std::map<std::string, HttpLogin> logins;  // The default has no name.
  HttpLogin* entry = nullptr;
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    const std::string& keyword = words[at];
    if (keyword == "default") entry = &logins[""];
    if (keyword == "machine") entry = &logins[to_lower(words[++at])];
    if (entry == nullptr) continue;
    if (keyword == "login" || keyword == "user") entry->user = words[++at];
    if (keyword == "password") entry->password = words[++at];
    if (keyword == "account") ++at;
  }
  HttpLogin login = logins[logins.contains(host) ? host : ""];
  login.is_sent_unasked = true;
  return login.user.empty() || login.password.empty() ? std::nullopt : std::optional(login);
}

std::string basic_authorization(const HttpLogin& login) {
  return "Basic " + to_base64(login.user + ":" + login.password);
}

std::optional<std::string> answer_challenge(const HttpLogin& login, const HttpHeaders& answer,
                                            const std::string& method, const Url& url) {
  const std::string challenges = answer.get("WWW-Authenticate");
  const auto offered = [&](const std::string& scheme) {
    return data::Regex(R"((^|,)\s*)" + scheme + R"(\b(?!=))", {.ignore_case = true, .bytes = true})
        .search(challenges);
  };
  if (const auto digest = offered("digest")) {
    auto header = digest_authorization(login, challenges.substr(digest->end), method, url);
    if (header) return header;
  }
  return offered("basic") ? std::optional(basic_authorization(login)) : std::nullopt;
}

}  // namespace drover::modules
