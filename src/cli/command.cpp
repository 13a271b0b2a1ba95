#include "cli/command.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace drover::cli {

void Invocation::fail(const Error& error) {
  console.print_error(printable(error.render()));
  if (exit_status == 0) exit_status = exit_failed;
}

std::vector<std::string> Flag::spellings() const {
  return split(names, ',');
}

std::string Flag::usage() const {
  return trim(join(spellings(), ", ") + " " + (implied.empty() ? value : "[" + value + "]"));
}

std::string Flag::key() const {
  const std::vector<std::string> all = spellings();
  const auto is_long = [](const std::string& name) { return name.starts_with("--"); };
  return std::ranges::find_if(all, is_long)->substr(2);
}

Flag unsupported(std::string names, std::string hint) {
  return {.names = std::move(names), .refusal = std::move(hint)};
}

Flag home_flag() {
  return {.names = "--home", .value = "FOLDER"};
}

std::string CommandSpec::usage() const {
  return trim(fmt::format("drover {}{} {}", name, flags.empty() ? "" : " [flags]", operands.usage));
}

}  // namespace drover::cli
