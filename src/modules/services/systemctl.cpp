#include "modules/services/systemctl.hpp"

#include <unistd.h>

#include <cstdlib>

#include "base/text.hpp"

namespace drover::modules {

Systemctl::Systemctl(const std::vector<std::string>& options)
    : shared_{.argv = {require_tool("systemctl", "systemd")},
              .environment = {{"LC_ALL", "C"}, {"SYSTEMD_COLORS", "0"}}} {
  shared_.argv.insert(shared_.argv.end(), options.begin(), options.end());
  // A user's manager is found through this, which `become` does not set.
  if (std::getenv("XDG_RUNTIME_DIR") == nullptr) {
    shared_.environment.emplace("XDG_RUNTIME_DIR", fmt::format("/run/user/{}", geteuid()));
  }
}

ProgramOutput Systemctl::run(const std::vector<std::string>& command,
                             const std::vector<std::string>& units) const {
  Program program = shared_;
  program.argv.insert(program.argv.end(), command.begin(), command.end());
  if (!units.empty()) program.argv.emplace_back("--");
  program.argv.insert(program.argv.end(), units.begin(), units.end());
  return run_program(program);
}

data::Dict parse_unit_properties(std::string_view text) {
  data::Dict properties;
  const std::vector<std::string> lines = split(text, '\n');
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const std::size_t equals = line->find('=');
    if (equals == std::string::npos) continue;
    const std::string name = line->substr(0, equals);
    std::string value = line->substr(equals + 1);
    // A command is in braces, and its arguments may hold line breaks.
    if (name.starts_with("Exec") && value.starts_with('{')) {
      while (!trim(*line).ends_with('}') && std::next(line) != lines.end()) value += "\n" + *++line;
    }
    properties.set(name, trim(value));
  }
  return properties;
}

}  // namespace drover::modules
