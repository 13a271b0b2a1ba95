#pragma once

#include <string>
#include <string_view>

namespace drover::jinja::ansible {

/// The raw digest. The algorithm is named as in Python's hashlib; an unknown one throws `invalid`.
std::string digest_of(std::string_view bytes, std::string_view algorithm);

}  // namespace drover::jinja::ansible
