#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace drover::wire {

/// The key of the model's config that holds them, a line each.
constexpr const char* ssh_keys_setting = "authorized-keys";

/// A public key that may log in as root on the model's machines.
struct SshKey {
  std::string type;
  std::string data;  ///< In base64.
  std::string comment;

  std::string line() const;

  /// "SHA256:...", as `ssh-keygen -l` prints it.
  std::string fingerprint() const;
};

/// Reads lines as an OpenSSH `.pub` file has them. Throws `invalid`, and quotes nothing, since what
/// it is given may be a private key.
std::vector<SshKey> parse_ssh_keys(std::string_view text);

}  // namespace drover::wire
