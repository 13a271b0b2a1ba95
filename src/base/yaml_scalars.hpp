#pragma once

// What a plain scalar means in YAML 1.1, as PyYAML reads it. Dates stay text.

#include <cstdint>
#include <optional>
#include <string_view>

namespace drover::yaml {

enum class Type { null, boolean, integer, real, string, list, map };

Type type_of_plain(std::string_view text);

std::optional<bool> read_boolean(std::string_view text);

/// For text whose type is `integer`. Nothing if it does not fit in 64 bits.
std::optional<std::int64_t> read_integer(std::string_view text);

/// For text whose type is `real`.
double read_real(std::string_view text);

}  // namespace drover::yaml
