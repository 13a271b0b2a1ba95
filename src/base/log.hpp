#pragma once

// A daemon's own diary, on its standard error. What units say goes to the model's log instead.

#include <fmt/format.h>

#include <string_view>

namespace drover {

void log_line(std::string_view level, std::string_view message);

template <typename... Args>
void log_info(fmt::format_string<Args...> format, Args&&... args) {
  log_line("INFO", fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void log_warning(fmt::format_string<Args...> format, Args&&... args) {
  log_line("WARNING", fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace drover
