#pragma once

// What one connection may ask of a controller. docs/reference/api.md states these.

#include <string_view>

#include "wire/envelope.hpp"

namespace drover::api {

constexpr std::size_t largest_login = 16 * 1024;
constexpr std::size_t deepest_nesting = 64;
constexpr std::size_t most_values = 1'000'000;
constexpr std::size_t most_items = 50'000;
constexpr std::size_t most_bytes_gathered = 16 * 1024 * 1024;
constexpr std::size_t most_calls_in_flight = 10'000;
constexpr std::size_t most_bytes_in_flight = 256 * 1024 * 1024;
constexpr std::size_t most_watchers = 100'000;
constexpr std::size_t most_watchers_alike = 8;
constexpr std::size_t most_failed_logins = 10;

Error message_too_large(std::size_t most_bytes);

/// About the memory that a request takes once it is parsed. Throws `limit` for one that is not to
/// be parsed: it is too large or too deep, or has too many values.
std::size_t weigh_request(std::string_view json);

}  // namespace drover::api
