#include "remote/winrm/ntlm.hpp"

#include <openssl/hmac.h>
#include <openssl/md4.h>
#include <openssl/md5.h>
#include <openssl/rc4.h>

#include <boost/locale/encoding_utf.hpp>
#include <locale>
#include <vector>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/time.hpp"
#include "remote/windows_text.hpp"

// OpenSSL's newer calls have MD4 and RC4 only through a plug-in, which a static program lacks.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"

namespace drover::remote {
namespace {

using namespace std::string_literals;

constexpr std::string_view ntlm_magic{"NTLMSSP\0", 8};

enum NtlmFlag : std::uint32_t {
  ntlm_unicode = 0x1,
  ntlm_request_target = 0x4,
  ntlm_sign = 0x10,
  ntlm_seal = 0x20,
  ntlm_session_security = 0x200,
  ntlm_always_sign = 0x8000,
  ntlm_extended_security = 0x80000,
  ntlm_has_version = 0x2000000,
  ntlm_128_bits = 0x20000000,
  ntlm_key_exchange = 0x40000000,
};
constexpr std::uint32_t needed_ntlm_flags = ntlm_unicode | ntlm_sign | ntlm_seal |
                                            ntlm_extended_security | ntlm_128_bits |
                                            ntlm_key_exchange;
constexpr std::uint32_t asked_ntlm_flags = needed_ntlm_flags | ntlm_request_target |
                                           ntlm_session_security | ntlm_always_sign |
                                           ntlm_has_version;

/// Windows 10.0, with no build number, and NTLM's revision 15. Servers only log it.
constexpr std::string_view ntlm_version{"\x0A\0\0\0\0\0\0\x0F", 8};

const unsigned char* ntlm_input(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.begin());
}

unsigned char* ntlm_output(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

template <auto Hash>
std::string ntlm_digest(std::string_view bytes) {
  std::string digest(16, '\0');
  Hash(ntlm_input(bytes), bytes.size(), ntlm_output(digest));
  return digest;
}

std::string hmac_md5(std::string_view key, std::string_view bytes) {
  std::string digest(16, '\0');
  if (HMAC(EVP_md5(), key.begin(), static_cast<int>(key.size()), ntlm_input(bytes), bytes.size(),
           ntlm_output(digest), nullptr) == nullptr) {
    throw Error(ErrorKind::denied, "NTLM needs MD5, which this system's OpenSSL refuses");
  }
  return digest;
}

class Rc4Stream {
 public:
  explicit Rc4Stream(std::string_view key) {
    RC4_set_key(&state_, static_cast<int>(key.size()), ntlm_input(key));
  }

  std::string apply(std::string_view bytes) {
    std::string result(bytes.size(), '\0');
    RC4(&state_, bytes.size(), ntlm_input(bytes), ntlm_output(result));
    return result;
  }

 private:
  RC4_KEY state_{};
};

std::string little_endian(std::uint64_t number, std::size_t size) {
  std::string bytes;
  for (; bytes.size() < size; number >>= 8U) bytes += static_cast<char>(number & 0xffU);
  return bytes;
}

std::string_view challenge_part(std::string_view challenge, std::size_t at, std::size_t size) {
  if (at + size > challenge.size()) {
    throw Error(ErrorKind::denied, "the host's NTLM challenge is malformed");
  }
  return challenge.substr(at, size);
}

std::uint32_t challenge_number(std::string_view challenge, std::size_t at, std::size_t size) {
  const std::string_view bytes = challenge_part(challenge, at, size);
  std::uint32_t number = 0;
  for (std::size_t index = size; index > 0; --index) {
    number = number << 8U | static_cast<unsigned char>(bytes[index - 1]);
  }
  return number;
}

/// The server's own time if it gave one, so that a clock that is off does no harm.
std::string ntlm_time(std::string_view target_info) {
  constexpr std::uint32_t timestamp_id = 7;
  for (std::size_t at = 0; at + 4 <= target_info.size();) {
    if (challenge_number(target_info, at, 2) == timestamp_id) {
      return std::string(challenge_part(target_info, at + 4, 8));
    }
    at += 4 + challenge_number(target_info, at + 2, 2);
  }
  constexpr Timestamp from_1601_to_1970 = 11'644'473'600'000;
  return little_endian((system_time() + from_1601_to_1970) * 10'000, 8);
}

std::string account_in_capitals(const std::string& name) {
  const std::locale unicode("C.UTF-8");
  std::wstring letters = boost::locale::conv::utf_to_utf<wchar_t>(name);
  for (wchar_t& letter : letters) letter = std::toupper(letter, unicode);
  return boost::locale::conv::utf_to_utf<char>(letters);
}

/// Each field's length and place, then the flags and the version, then the fields themselves.
std::string ntlm_authenticate_message(const std::vector<std::string>& fields) {
  constexpr std::size_t header_size = 72;
  std::string header = std::string(ntlm_magic) + little_endian(3, 4);
  std::string payload;
  for (const std::string& field : fields) {
    const std::string length = little_endian(field.size(), 2);
    header += length + length + little_endian(header_size + payload.size(), 4);
    payload += field;
  }
  return header + little_endian(asked_ntlm_flags, 4) + std::string(ntlm_version) + payload;
}

}  // namespace

class NtlmSession::Direction {
 public:
  Direction(const std::string& session_key, std::string_view way)
      : signing_key_(derive(session_key, way, "signing")),
        cipher_(derive(session_key, way, "sealing")) {}

  std::string apply_cipher(std::string_view bytes) { return cipher_.apply(bytes); }

  /// To be called after the message has passed the cipher, since this continues its stream.
  std::string next_signature(std::string_view message) {
    const std::string sequence = little_endian(count_++, 4);
    const std::string checksum = hmac_md5(signing_key_, sequence + std::string(message));
    return little_endian(1, 4) + cipher_.apply(checksum.substr(0, 8)) + sequence;
  }

 private:
  static std::string derive(const std::string& key, std::string_view way, std::string_view use) {
    return ntlm_digest<MD5>(key + fmt::format("session key to {} {} key magic constant", way, use) +
                            "\0"s);
  }

  std::string signing_key_;
  Rc4Stream cipher_;
  std::uint32_t count_ = 0;
};

std::string NtlmSession::opening() {
  const std::string no_domain_or_workstation(16, '\0');
  return std::string(ntlm_magic) + little_endian(1, 4) + little_endian(asked_ntlm_flags, 4) +
         no_domain_or_workstation + std::string(ntlm_version);
}

NtlmSession::NtlmSession(const std::string& user, const std::string& password,
                         std::string_view challenge, Random& random) {
  if (!challenge.starts_with(ntlm_magic) || challenge_number(challenge, 8, 4) != 2) {
    throw Error(ErrorKind::denied, "the host's answer is no NTLM challenge");
  }
  if ((challenge_number(challenge, 20, 4) & needed_ntlm_flags) != needed_ntlm_flags) {
    throw Error(ErrorKind::denied, "the host's NTLM lacks 128-bit session security");
  }
  const std::string server_nonce(challenge_part(challenge, 24, 8));
  const std::string target_info(challenge_part(challenge, challenge_number(challenge, 44, 4),
                                               challenge_number(challenge, 40, 2)));

  const std::size_t backslash = user.find('\\');
  const bool has_domain = backslash != std::string::npos;
  const std::string domain = has_domain ? user.substr(0, backslash) : "";
  const std::string name = has_domain ? user.substr(backslash + 1) : user;
  const std::string key =
      hmac_md5(ntlm_digest<MD4>(to_utf16(password)), to_utf16(account_in_capitals(name) + domain));

  const std::string reserved(4, '\0');
  const std::string claims = "\1\1\0\0"s + reserved + ntlm_time(target_info) + random.bytes(8) +
                             reserved + target_info + reserved;
  const std::string evidence = hmac_md5(key, server_nonce + claims);
  const std::string session_key = random.bytes(16);
  const std::string no_lan_manager_response(24, '\0');
  proof_ = ntlm_authenticate_message({no_lan_manager_response, evidence + claims, to_utf16(domain),
                                      to_utf16(name), to_utf16("DROVER"),
                                      Rc4Stream(hmac_md5(key, evidence)).apply(session_key)});
  outgoing_ = std::make_unique<Direction>(session_key, "client-to-server");
  incoming_ = std::make_unique<Direction>(session_key, "server-to-client");
}

NtlmSession::~NtlmSession() = default;

std::string NtlmSession::seal(std::string_view message) {
  const std::string encrypted = outgoing_->apply_cipher(message);
  return outgoing_->next_signature(message) + encrypted;
}

std::string NtlmSession::unseal(std::string_view sealed) {
  const std::string_view signature = sealed.substr(0, signature_size);
  std::string message = incoming_->apply_cipher(sealed.substr(signature.size()));
  if (!secrets_equal(signature, incoming_->next_signature(message))) {
    throw Error(ErrorKind::disconnected, "an encrypted answer was changed on its way");
  }
  return message;
}

}  // namespace drover::remote

#pragma clang diagnostic pop
