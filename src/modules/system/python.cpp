#include "modules/system/python.hpp"

#include "data/python.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {

bool leaves_python_open(std::string_view interpreter) {
  return interpreter.find_first_not_of(' ') == interpreter.npos || interpreter.starts_with("auto");
}

std::vector<std::string> python_command(const std::string& interpreter) {
  if (!leaves_python_open(interpreter)) {
    std::vector<std::string> words = data::split_like_shell(interpreter);
    words.at(0) = expand_path(words.at(0));
    words.front() = find_program(words.front()).value_or(words.front());
    return words;
  }
  for (const char* name : {"python3.14", "python3.13", "python3.12", "python3.11", "python3.10",
                           "python3.9", "/usr/bin/python3", "python3"}) {
    if (const auto found = find_program(name); found && path_exists(*found)) return {*found};
  }
  return {};
}

}  // namespace drover::modules
