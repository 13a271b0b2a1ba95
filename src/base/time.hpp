#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace drover {

using Duration = std::chrono::milliseconds;
using namespace std::chrono_literals;

/// Milliseconds since 1970, as stored and sent.
using Timestamp = std::int64_t;

/// Reads "90s", "1h30m", "0.5s" or "250ms", as Juju's flags do. A bare number is seconds.
Duration parse_duration(std::string_view text);

/// The form that `parse_duration` reads: "1m30s".
std::string format_duration(Duration duration);

/// RFC 3339 in UTC, to the second: "2026-01-04T06:29:46Z".
std::string format_timestamp(Timestamp time);

Timestamp system_time();

}  // namespace drover
