#pragma once

#include <string>
#include <string_view>

#include "base/random.hpp"

namespace drover {

/// AES-256-GCM under a digest of `key`, in base64. `subject` is not stored, but must be the same
/// for opening, so that a sealed text cannot be moved to another record.
std::string seal(std::string_view plain, std::string_view key, std::string_view subject,
                 Random& random);

/// Throws `failed` for another key or subject, or for damage.
std::string unseal(std::string_view sealed, std::string_view key, std::string_view subject);

}  // namespace drover
