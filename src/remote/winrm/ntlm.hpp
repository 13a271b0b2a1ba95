#pragma once

// NTLMv2, as [MS-NLMP] gives it. libcurl's own sends its tokens under the HTTP scheme "NTLM", where
// WinRM offers only "Negotiate", and it does not give out the keys that encrypt messages.

#include <memory>
#include <string>
#include <string_view>

#include "base/random.hpp"

namespace drover::remote {

/// The client's side of one login, and of the messages that follow it.
class NtlmSession {
 public:
  static constexpr std::size_t signature_size = 16;

  /// The token that asks for a challenge.
  static std::string opening();

  /// `user` may be "DOMAIN\name" or "name@domain". Throws `denied` for a challenge that is
  /// malformed, or that offers less than 128-bit session security.
  NtlmSession(const std::string& user, const std::string& password, std::string_view challenge,
              Random& random);
  NtlmSession(const NtlmSession&) = delete;
  NtlmSession& operator=(const NtlmSession&) = delete;
  ~NtlmSession();

  /// The token that answers the challenge.
  const std::string& proof() const { return proof_; }

  /// The signature, then the encrypted message. The server must get every one, in order.
  std::string seal(std::string_view message);

  /// Throws `disconnected` unless this is the server's next message, unchanged.
  std::string unseal(std::string_view sealed);

 private:
  class Direction;

  std::string proof_;
  std::unique_ptr<Direction> outgoing_;
  std::unique_ptr<Direction> incoming_;
};

}  // namespace drover::remote
