// Base64, hashes and UUIDs.

#include <iconv.h>

#include <algorithm>
#include <cctype>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "data/regex.hpp"
#include "data/scanning.hpp"
#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/hashing.hpp"
#include "jinja/ansible/tables.hpp"

namespace drover::jinja::ansible {

namespace {

/// Python's "utf-16-le" and "latin_1" are known to iconv without their punctuation.
std::string iconv_name(const Value& encoding) {
  std::string name = to_upper(encoding.as_string());
  std::erase_if(name, [](unsigned char letter) { return !std::isalnum(letter); });
  if (name.starts_with("WINDOWS")) return "CP" + name.substr(std::string_view("WINDOWS").size());
  return name == "USASCII" ? "ASCII" : name;
}

std::string recode(std::string text, const Value& from, const Value& to) {
  if (iconv_name(from) == iconv_name(to)) return text;
  iconv_t converter = iconv_open(iconv_name(to).c_str(), iconv_name(from).c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error(ErrorKind::invalid, "unknown encoding: {}", text_of(from == "utf-8" ? to : from));
  }
  // At worst each byte becomes UTF-32, after a byte order mark.
  std::string result(4 * (text.size() + 1), '\0');
  char* input = text.data();
  char* output = result.data();
  std::size_t unread = text.size();
  std::size_t room = result.size();
  iconv(converter, &input, &unread, &output, &room);
  iconv_close(converter);
  if (unread > 0) {
    throw Error(ErrorKind::invalid, "cannot convert from {} to {}, at byte {}", text_of(from),
                text_of(to), text.size() - unread);
  }
  result.resize(result.size() - room);
  return result;
}

Value b64encode_filter(const Call& call) {
  const auto [text, encoding, url_safe] =
      call.bind({"string", {"encoding", "utf-8"}, {"urlsafe", false}});
  std::string encoded = to_base64(recode(text_of(text), "utf-8", encoding));
  if (truth_of(url_safe)) {
    std::ranges::replace(encoded, '+', '-');
    std::ranges::replace(encoded, '/', '_');
  }
  return encoded;
}

Value b64decode_filter(const Call& call) {
  const auto [text, encoding, url_safe] =
      call.bind({"string", {"encoding", "utf-8"}, {"urlsafe", false}});
  std::string digits = text_of(text);
  if (truth_of(url_safe)) {
    std::ranges::replace(digits, '-', '+');
    std::ranges::replace(digits, '_', '/');
  }
  // Python skips what is not in the alphabet, and allows too much padding but not too little.
  const auto padding = static_cast<std::size_t>(std::ranges::count(digits, '='));
  std::erase_if(digits, [](unsigned char letter) {
    return !std::isalnum(letter) && letter != '+' && letter != '/';
  });
  const std::size_t needed = (4 - (digits.size() % 4)) % 4;
  if (needed > padding || needed == 3) throw Error(ErrorKind::invalid, "Incorrect padding");
  return recode(from_base64(digits.append(needed, '=')), encoding, "utf-8");
}

Value hash_filter(const Call& call) {
  const auto [text, algorithm] = call.bind({"data", {"hashtype", "sha1"}});
  return to_hex(digest_of(text_of(text), algorithm.as_string()));
}

Function fixed_hash_filter(const char* algorithm) {
  return {
      [=](const Call& call) { return to_hex(digest_of(text_of(sole_input(call)), algorithm)); }};
}

std::string uuid_bytes(const Value& uuid) {
  const std::string hex = data::Regex("urn:|uuid:|[{}-]").substitute(text_of(uuid), "").first;
  std::string_view rest = hex;
  std::string bytes;
  while (const auto byte = data::take_digits(rest, 2, 16)) bytes += static_cast<char>(*byte);
  if (bytes.size() != 16 || !rest.empty()) {
    throw Error(ErrorKind::invalid, "Invalid value '{}' for 'namespace': it is no UUID",
                text_of(uuid));
  }
  return bytes;
}

/// A UUID of version 5, as in RFC 4122.
Value to_uuid_filter(const Call& call) {
  const auto [text, space] =
      call.bind({"string", {"namespace", "361E6D51-FAEC-444A-9079-341386DA8E2E"}});
  std::string bytes = digest_of(uuid_bytes(space) + text_of(text), "sha1").substr(0, 16);
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x50);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  std::string uuid = to_hex(bytes);
  for (const std::size_t position : {8U, 13U, 18U, 23U}) uuid.insert(position, "-");
  return uuid;
}

}  // namespace

Functions encoding_filters() {
  return {
      {"b64decode", {b64decode_filter}},       {"b64encode", {b64encode_filter}},
      {"checksum", fixed_hash_filter("sha1")}, {"hash", {hash_filter}},
      {"md5", fixed_hash_filter("md5")},       {"sha1", fixed_hash_filter("sha1")},
      {"to_uuid", {to_uuid_filter}},
  };
}

}  // namespace drover::jinja::ansible
