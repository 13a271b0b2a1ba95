#pragma once

// All that a new controller needs to serve beside others. It travels as a file of JSON.

#include <map>
#include <vector>

#include "base/codec.hpp"
#include "base/files.hpp"

namespace drover::controller {

struct Invitation {
  int format = 1;
  std::string provider = {};
  std::map<std::string, std::string> provider_options = {};

  std::string store_url = {};
  // The content of the files for TLS to etcd, each empty if there is none.
  std::string store_ca = {};
  std::string store_certificate = {};
  std::string store_key = {};

  std::string ca_certificate = {};
  std::string ca_private_key = {};
  std::string user_secret = {};
  std::string secrets_key = {};
  std::string mark = {};

  std::vector<std::string> controllers = {};  ///< Their addresses, the inviter's first.
  std::string current_model = {};
  std::string machines_home = {};  ///< Only for a provider whose machines are in a home.
};
DROVER_FIELDS(Invitation, format, provider, provider_options, store_url, store_ca,
              store_certificate, store_key, ca_certificate, ca_private_key, user_secret,
              secrets_key, mark, controllers, current_model, machines_home)

/// Throws for a file that is no whole invitation, and shows nothing of its content.
Invitation read_invitation(const fs::path& file);

}  // namespace drover::controller
