#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace drover::modules {

/// A public key or subkey. Its digits are in upper case.
struct OpenPgpKey {
  std::string fingerprint;
  std::string id;  ///< 16 digits of the fingerprint.
  bool is_subkey = false;
};

/// The keys in all the armored blocks of a text, as RFC 9580 has them. No signature is checked.
/// Throws `invalid` for a damaged block.
std::vector<OpenPgpKey> parse_armored_keys(std::string_view text);

}  // namespace drover::modules
