#include "data/secret_mask.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/leaves.hpp"
#include "data/python.hpp"

namespace drover::data {

void SecretMask::add(const Value& secrets) {
  if (secrets.is_list()) {
    for (const Value& item : secrets.as_list()) add(item);
  } else if (secrets.is_dict()) {
    for (const auto& [key, item] : secrets.as_dict()) add(item);
  } else if (secrets.is_string() || secrets.is_int()) {
    for (const std::string& line : split(to_str(secrets), '\n')) add_line(trim(line));
  }
}

void SecretMask::add_line(const std::string& line) {
  if (line.size() < shortest_secret) return;
  // Messages quote a value as Python does, and templates often as JSON.
  const auto unquoted = [](const std::string& text) { return text.substr(1, text.size() - 2); };
  for (const std::string& spelling : {line, unquoted(to_repr(line)), unquoted(write_json(line))}) {
    by_beginning_[spelling.substr(0, shortest_secret)].insert(spelling);
  }
}

std::size_t SecretMask::secret_at(std::string_view text) const {
  const auto candidates = by_beginning_.find(text.substr(0, shortest_secret));
  if (candidates == by_beginning_.end()) return 0;
  std::size_t longest = 0;
  for (const std::string& secret : candidates->second) {
    if (text.starts_with(secret)) longest = std::max(longest, secret.size());
  }
  return longest;
}

bool SecretMask::begins_secret(std::string_view text) const {
  const std::string_view beginning = text.substr(0, shortest_secret);
  const auto candidates = by_beginning_.lower_bound(beginning);
  if (candidates == by_beginning_.end() || !candidates->first.starts_with(beginning)) return false;
  return std::ranges::any_of(candidates->second, [&](const std::string& secret) {
    return secret.size() > text.size() && secret.starts_with(text);
  });
}

bool SecretMask::finds_any_in(std::string_view text) const {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (secret_at(text) > 0) return true;
  }
  return false;
}

std::string SecretMask::hide_in_text(std::string_view text) const {
  return StreamMask(*this).finish(text);
}

Value SecretMask::hide_in(const Value& value) const {
  return map_leaves(value, [this](const Value& leaf) {
    if (!leaf.is_string() && !leaf.is_int()) return leaf;
    const std::string text = to_str(leaf);
    return finds_any_in(text) ? Value(hide_in_text(text)) : leaf;
  });
}

Error SecretMask::hide_in(Error error) const {
  error.reword([this](const std::string& text) { return hide_in_text(text); });
  return error;
}

std::string StreamMask::feed(std::string_view piece) {
  if (secrets_.is_empty()) return std::string(piece);
  held_ += piece;
  return take(false);
}

std::string StreamMask::finish(std::string_view last_piece) {
  held_ += last_piece;
  return take(true);
}

std::string StreamMask::take(bool is_end) {
  std::string shown;
  std::size_t at = 0;
  for (; at < held_.size(); ++at) {
    const std::string_view rest = std::string_view(held_).substr(at);
    if (!is_end && secrets_.begins_secret(rest)) break;
    const std::size_t size = secrets_.secret_at(rest);
    if (at >= hidden_until_) shown += size > 0 ? "********" : rest.substr(0, 1);
    hidden_until_ = std::max(hidden_until_, at + size);
  }
  held_.erase(0, at);
  hidden_until_ -= std::min(hidden_until_, at);
  return shown;
}

}  // namespace drover::data
