#pragma once

#include <string>
#include <string_view>

namespace drover {

std::string to_hex(std::string_view bytes);

/// In lower-case hex.
std::string sha256(std::string_view bytes);

/// As bytes.
std::string hmac_sha256(std::string_view key, std::string_view bytes);

std::string to_base64(std::string_view bytes);

/// Throws `invalid` for text that is not base64.
std::string from_base64(std::string_view text);

/// Takes the same time wherever the two differ.
bool secrets_equal(std::string_view left, std::string_view right);

}  // namespace drover
