#include "modules/rpm/openpgp.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "modules/files/checksum.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {
namespace {

constexpr std::size_t openpgp_key_tag = 6;
constexpr std::size_t openpgp_subkey_tag = 14;

std::string_view take_openpgp_bytes(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) throw Error(ErrorKind::invalid, "the key is cut short");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::size_t take_openpgp_number(std::string_view& bytes, std::size_t width) {
  std::size_t number = 0;
  for (const char byte : take_openpgp_bytes(bytes, width)) {
    number = number << 8 | static_cast<unsigned char>(byte);
  }
  return number;
}

/// Its tag and its body.
std::pair<std::size_t, std::string_view> take_openpgp_packet(std::string_view& bytes) {
  const std::size_t header = take_openpgp_number(bytes, 1);
  if ((header & 0x80) == 0) throw Error(ErrorKind::invalid, "the key is damaged");
  if (const bool is_legacy = (header & 0x40) == 0; is_legacy) {
    const std::size_t length = take_openpgp_number(bytes, std::size_t{1} << (header & 3));
    return {header >> 2 & 0xF, take_openpgp_bytes(bytes, length)};
  }
  std::size_t length = take_openpgp_number(bytes, 1);
  if (length == 255) {
    length = take_openpgp_number(bytes, 4);
  } else if (length >= 192) {
    length = ((length - 192) << 8) + take_openpgp_number(bytes, 1) + 192;
  }
  return {header & 0x3F, take_openpgp_bytes(bytes, length)};
}

/// None for a version other than 4 and 6, which rpm no longer takes.
std::optional<OpenPgpKey> openpgp_key_in(std::string_view body) {
  const bool is_version_6 = body.starts_with('\6');
  if (!is_version_6 && !body.starts_with('\4')) return std::nullopt;
  std::string hashed = is_version_6 ? "\x9B" : "\x99";
  for (int shift = is_version_6 ? 24 : 8; shift >= 0; shift -= 8) {
    hashed += static_cast<char>(body.size() >> shift & 0xFF);
  }
  hashed += body;
  const std::string digits =
      to_upper(checksum_of(content_of_bytes(hashed), is_version_6 ? "sha256" : "sha1"));
  return OpenPgpKey{.fingerprint = digits,
                    .id = digits.substr(is_version_6 ? 0 : digits.size() - 16, 16)};
}

std::vector<std::string> armored_key_blocks(std::string_view text) {
  std::vector<std::string> blocks;
  std::optional<std::string> base64;
  for (const std::string& raw : bare_lines(text)) {
    const std::string line = trim(raw);
    const bool is_header_or_checksum = line.find(':') != line.npos || line.starts_with('=');
    if (line.ends_with("-----BEGIN PGP PUBLIC KEY BLOCK-----")) {
      base64 = "";
    } else if (base64 && line.starts_with("-----END")) {
      blocks.push_back(from_base64(*base64));
      base64.reset();
    } else if (base64 && (!is_header_or_checksum || line == "=" || line == "==")) {
      *base64 += line;
    }
  }
  if (base64) throw Error(ErrorKind::invalid, "the key is cut short");
  return blocks;
}

}  // namespace

std::vector<OpenPgpKey> parse_armored_keys(std::string_view text) {
  std::vector<OpenPgpKey> keys;
  for (const std::string& block : armored_key_blocks(text)) {
    for (std::string_view bytes = block; !bytes.empty();) {
      const auto [tag, body] = take_openpgp_packet(bytes);
      if (tag != openpgp_key_tag && tag != openpgp_subkey_tag) continue;
      if (std::optional<OpenPgpKey> key = openpgp_key_in(body)) {
        key->is_subkey = tag == openpgp_subkey_tag;
        keys.push_back(std::move(*key));
      }
    }
  }
  return keys;
}

}  // namespace drover::modules
