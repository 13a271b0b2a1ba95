#pragma once

#include <optional>
#include <string>

#include "base/time.hpp"

namespace drover::remote {

enum class WinrmLogin {
  basic,
  ntlm,       ///< Over HTTP, it also encrypts the messages.
  negotiate,  ///< With the ticket that `kinit` left. It uses neither `user` nor `password`.
};

struct WinrmTarget {
  std::string address;
  bool uses_https = true;
  std::optional<int> port;  ///< 5986 with HTTPS, and 5985 without.
  std::string path = "/wsman";

  WinrmLogin login = WinrmLogin::basic;
  std::string user;
  std::string password;

  bool checks_certificate = true;
  std::string ca_file;

  Duration connect_timeout = 30s;
  Duration operation_timeout = 20s;  ///< Of one request. A command may take any number of them.

  auto operator<=>(const WinrmTarget&) const = default;
};

}  // namespace drover::remote
