#pragma once

#include <array>
#include <ctime>
#include <string>

namespace drover::modules {

inline timespec wall_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return now;
}

/// As Python gives a file's times.
inline double in_seconds(const timespec& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

/// By `strftime`. Pass `gmtime_r` for UTC.
inline std::string format_moment(const char* format, std::time_t time,
                                 std::tm* (*to_parts)(const std::time_t*, std::tm*) = localtime_r) {
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, to_parts(&time, &parts))};
}

}  // namespace drover::modules
