#pragma once

// Where requests go and what signs them, found where AWS's own tools look. No metadata service is
// ever asked.

#include "base/process.hpp"
#include "provider/ec2/settings.hpp"

namespace drover::provider::ec2 {

struct Keys {
  std::string id;
  std::string secret;
  std::string session_token;

  bool operator==(const Keys&) const = default;
};

struct Account {
  std::string region;
  std::string endpoint;
  std::string ca_file;

  Keys keys;                ///< Empty if there is a `key_command`.
  std::string key_command;  ///< A profile's `credential_process`.
  std::string key_origin;   ///< For messages: "the profile 'default'".

  bool operator==(const Account&) const = default;
};

/// Reads the profile files anew. Every error's message says what to do.
Account find_account(const Settings& settings, Environment environment);

/// Runs the account's `key_command`.
Task<Keys> fetch_keys(async::Clock& clock, Account account);

}  // namespace drover::provider::ec2
