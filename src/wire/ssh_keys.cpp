#include "wire/ssh_keys.hpp"

#include <boost/algorithm/hex.hpp>
#include <sstream>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::wire {
namespace {

/// A key's data begins with its type, behind the length of that in four bytes.
bool is_whole(const SshKey& key) {
  const std::string start = std::string(3, '\0') + static_cast<char>(key.type.size()) + key.type;
  try {
    return from_base64(key.data).starts_with(start);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string SshKey::line() const {
  return trim(fmt::format("{} {} {}", type, data, comment));
}

std::string SshKey::fingerprint() const {
  const std::string digest = to_base64(boost::algorithm::unhex(sha256(from_base64(data))));
  return "SHA256:" + digest.substr(0, digest.find('='));
}

std::vector<SshKey> parse_ssh_keys(std::string_view text) {
  std::vector<SshKey> keys;
  for (const std::string& line : split(text, '\n')) {
    std::istringstream words(trim(line));
    SshKey key;
    if (!(words >> key.type)) continue;
    std::getline(words >> key.data >> std::ws, key.comment);
    if (!is_whole(key)) {
      throw Error(ErrorKind::invalid, "key {} is not an OpenSSH public key", keys.size() + 1)
          .with_hint("give the line that a file such as ~/.ssh/id_ed25519.pub holds");
    }
    keys.push_back(std::move(key));
  }
  return keys;
}

}  // namespace drover::wire
