#include "modules/accounts/key_lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {
namespace {

bool is_ssh_key_type(std::string_view word) {
  return word.starts_with("ssh-") || word.starts_with("ecdsa-sha2-") || word.starts_with("sk-") ||
         word.starts_with("rsa-sha2-") || word.starts_with("webauthn-sk-");
}

/// The first of these letters outside double quotes, or else the size. None for an open quote.
std::optional<std::size_t> find_outside_key_quotes(std::string_view text,
                                                   std::string_view letters) {
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("\\\"")) {
      ++at;
    } else if (text[at] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && letters.find(text[at]) != std::string_view::npos) {
      return at;
    }
  }
  return is_quoted ? std::nullopt : std::optional(text.size());
}

}  // namespace

bool AuthorizedKey::means_the_same_as(const AuthorizedKey& other) const {
  return type == other.type && blob == other.blob && words_of(comment) == words_of(other.comment) &&
         std::ranges::is_permutation(options, other.options);
}

std::string AuthorizedKey::line() const {
  // Ansible writes the last space even before no comment, and the same bytes mean the same
  // checksum.
  return fmt::format("{}{}{} {} {}\n", join(options, ","), options.empty() ? "" : " ", type, blob,
                     comment);
}

std::optional<std::vector<std::string>> parse_key_options(std::string_view text) {
  if (text.find_first_of("\r\n") != std::string_view::npos) return std::nullopt;
  std::vector<std::string> options;
  while (!text.empty()) {
    const std::optional<std::size_t> comma = find_outside_key_quotes(text, ",");
    if (!comma) return std::nullopt;
    std::string option = trim(text.substr(0, *comma));
    if (find_outside_key_quotes(option, " \t") != option.size()) return std::nullopt;
    if (!option.empty()) options.push_back(std::move(option));
    text.remove_prefix(std::min(*comma + 1, text.size()));
  }
  return options;
}

std::optional<AuthorizedKey> parse_authorized_key(std::string_view line) {
  std::string text = trim(line);
  if (text.starts_with('#')) return std::nullopt;
  AuthorizedKey key;
  if (!is_ssh_key_type(text)) {
    const std::optional<std::size_t> end = find_outside_key_quotes(text, " \t");
    auto options = end ? parse_key_options(text.substr(0, *end)) : std::nullopt;
    if (!options) return std::nullopt;
    key.options = std::move(*options);
    text.erase(0, *end);
  }
  const std::vector<std::string> words = words_of(text);
  if (words.size() < 2 || !is_ssh_key_type(words[0])) return std::nullopt;
  key.type = words[0];
  key.blob = words[1];
  key.comment = join(std::vector(words.begin() + 2, words.end()), " ");
  return key;
}

std::optional<KnownHostKey> parse_known_host_key(std::string_view line) {
  std::vector<std::string> words = words_of(line);
  if (words.empty() || words[0].starts_with('#')) return std::nullopt;
  if (!words[0].starts_with('@')) words.insert(words.begin(), "");
  if (words.size() < 4) return std::nullopt;
  return KnownHostKey{.marker = words[0], .hosts = words[1], .type = words[2], .blob = words[3]};
}

std::vector<std::string> given_key_lines(std::string_view text) {
  text = without_bom(text);
  std::vector<std::string> lines;
  for (const std::string& raw : bare_lines(text)) {
    std::string line = trim(raw);
    if (!line.empty() && !line.starts_with('#')) lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace drover::modules
