#pragma once

#include <optional>
#include <string>

namespace drover::modules {

/// An absolute URL. No part that goes into a request holds a space or a control character.
struct Url {
  std::string scheme;               ///< In lower case.
  std::optional<std::string> user;  ///< Decoded, as is the password.
  std::string password;
  std::string host;  ///< In lower case, and an IPv6 address without its brackets.
  int port = 0;      ///< The scheme's own, unless the URL names one.
  std::string path;
  std::string query;  ///< With its "?".

  /// The host, and the port unless it is the scheme's own.
  std::string authority() const;
  std::string host_and_port() const;
  std::string target() const { return (path.empty() ? "/" : path) + query; }

  /// Without the user and the password.
  std::string text() const { return scheme + "://" + authority() + path + query; }
};

/// Throws `invalid`, without showing the text, which may hold a password.
Url parse_url(std::string_view text);

/// Where a link, such as a `Location`, leads from `base`.
Url resolve_url(const Url& base, std::string_view link);

/// What follows the last slash of the path, as it is written. Empty for "." and "..".
std::string last_name_in_url(std::string_view text);

std::string without_password(std::string_view url);

/// Whether the host is the domain, or lies under it.
bool is_in_domain(std::string_view host, std::string_view domain);

std::string percent_decoded(std::string_view text);

/// A name or a value of a form.
std::string form_encoded(std::string_view text);

}  // namespace drover::modules
