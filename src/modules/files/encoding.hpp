#pragma once

#include <string>

namespace drover::modules {

// Between a file's encoding, as Python names it, and UTF-8. Any other than UTF-8 needs the host's
// `iconv`. These throw `not_found` for an unknown encoding, and `invalid` for text outside it.

std::string decode_text(std::string bytes, const std::string& encoding);
std::string encode_text(std::string text, const std::string& encoding);

}  // namespace drover::modules
