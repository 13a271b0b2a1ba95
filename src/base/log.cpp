#include "base/log.hpp"

#include <cstdio>

#include "base/time.hpp"

namespace drover {

void log_line(std::string_view level, std::string_view message) {
  const std::string line =
      fmt::format("{} {} {}\n", format_timestamp(system_time()), level, message);
  // A full disk must not turn a warning into a crash, so the result is not checked.
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace drover
