#pragma once

#include <optional>
#include <string>
#include <vector>

namespace drover::modules {

/// A line of authorized_keys; see sshd(8).
struct AuthorizedKey {
  std::vector<std::string> options;
  std::string type;
  std::string blob;
  std::string comment;

  /// The order of options, and the spaces in a comment, do not count.
  bool means_the_same_as(const AuthorizedKey& other) const;

  /// With its newline.
  std::string line() const;
};

/// None for a comment, a blank line, or anything else that is no key.
std::optional<AuthorizedKey> parse_authorized_key(std::string_view line);

/// Splits at the commas outside quotes. None if sshd would not read it as one field.
std::optional<std::vector<std::string>> parse_key_options(std::string_view text);

/// A line of known_hosts.
struct KnownHostKey {
  std::string marker;  ///< Such as "@revoked", or empty.
  std::string hosts;
  std::string type;
  std::string blob;
};

std::optional<KnownHostKey> parse_known_host_key(std::string_view line);

/// The lines of keys that a playbook gives: trimmed, and without comments, blank lines or a BOM.
std::vector<std::string> given_key_lines(std::string_view text);

}  // namespace drover::modules
