#pragma once

// Each target takes any bytes. It returns if the parser gave an answer or refused with an error
// that a user could act on. Anything else is a fault: it throws, or a sanitizer ends the program.

#include <source_location>
#include <stdexcept>
#include <string_view>

#include "base/error.hpp"

namespace drover::fuzz {

void api_messages(std::string_view input);
void helper_frames(std::string_view input);
void hook_tools(std::string_view input);
void host_patterns(std::string_view input);
void inventories(std::string_view input);
void templates(std::string_view input);

inline void require(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  throw std::logic_error(fmt::format("{}:{} does not hold", where.file_name(), where.line()));
}

/// What `parse` gives, or none if it refuses.
template <typename Parse>
auto unless_refused(Parse parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::internal) throw;
    require(!error.render().empty());
    return std::nullopt;
  }
}

/// For a step whose result is of no interest.
template <typename Step>
bool is_accepted(Step step) {
  const auto take = [&] {
    step();
    return Nothing{};
  };
  return unless_refused(take).has_value();
}

}  // namespace drover::fuzz
