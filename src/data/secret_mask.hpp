#pragma once

#include <map>
#include <set>

#include "data/value.hpp"

namespace drover::data {

/// Remembers secrets, and puts asterisks in their place in whatever is about to be shown.
class SecretMask {
 public:
  /// Shorter text would be found by chance in most output.
  static constexpr std::size_t shortest_secret = 4;

  /// Each string and integer in the value, but no key. Each line of a string is a secret of its
  /// own, since output splits and indents them.
  void add(const Value& secrets);

  bool is_empty() const { return by_beginning_.empty(); }
  bool finds_any_in(std::string_view text) const;

  std::string hide_in_text(std::string_view text) const;

  /// At any depth. Keys stay as they are, since outputs look fields up by them.
  Value hide_in(const Value& value) const;
  Error hide_in(Error error) const;

 private:
  friend class StreamMask;

  void add_line(const std::string& line);

  /// The size of the longest secret that the text begins with, or 0.
  std::size_t secret_at(std::string_view text) const;

  /// Whether more text could make it a secret, or a longer one.
  bool begins_secret(std::string_view text) const;

  std::map<std::string, std::set<std::string>, std::less<>> by_beginning_;
};

/// Masks text that comes in pieces, just as `hide_in_text` would mask the whole.
class StreamMask {
 public:
  explicit StreamMask(const SecretMask& secrets) : secrets_(secrets) {}

  /// What can be shown by now. An end that may be the beginning of a secret is held back.
  std::string feed(std::string_view piece);

  /// All the rest. Another stream may follow.
  std::string finish(std::string_view last_piece = {});

 private:
  std::string take(bool is_end);

  const SecretMask& secrets_;
  std::string held_;
  std::size_t hidden_until_ = 0;  ///< In `held_`. Secrets may overlap.
};

}  // namespace drover::data
