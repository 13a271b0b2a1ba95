#include "play/bridge/interpreter.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.hpp"

namespace drover::play::bridge {
namespace {

/// drover may be installed under Ansible's other names, but never under this one.
constexpr const char* telltale_program = "ansible-config";

std::vector<fs::path> programs_on_path(const Environment& environment, const std::string& name) {
  std::vector<fs::path> found;
  if (!environment.contains("PATH")) return found;
  for (const fs::path folder : split(environment.at("PATH"), ':')) {
    if (folder.is_absolute() && access((folder / name).c_str(), R_OK | X_OK) == 0)
      found.push_back(folder / name);
  }
  return found;
}

std::vector<std::string> python_of_script(const fs::path& script, const Environment& environment) {
  const std::string head = read_some(open_file(script, O_RDONLY).get());
  if (!head.starts_with("#!")) return {};
  std::vector<std::string> words = split(trim(head.substr(2, head.find('\n') - 2)), ' ');
  if (join(words, " ").find("python") == std::string::npos) {
    // A wrapper in shell, as pyenv makes, and pip where paths are long.
    const fs::path beside = fs::canonical(script).parent_path() / "python3";
    return fs::exists(beside) ? std::vector<std::string>{beside} : std::vector<std::string>{};
  }
  if (words.size() != 2 || !words.front().ends_with("/env")) return words;
  const std::vector<fs::path> named = programs_on_path(environment, words.back());
  return named.empty() ? words : std::vector<std::string>{named.front()};
}

}  // namespace

std::vector<std::string> python_command(const Environment& environment) {
  const auto chosen = environment.find("DROVER_PYTHON");
  if (chosen != environment.end() && !chosen->second.empty()) return {chosen->second};
  for (const fs::path& script : programs_on_path(environment, telltale_program)) {
    if (auto words = python_of_script(script, environment); !words.empty()) return words;
  }
  const std::vector<fs::path> plain = programs_on_path(environment, "python3");
  return plain.empty() ? std::vector<std::string>{} : std::vector<std::string>{plain.front()};
}

bool has_ansible(const Environment& environment) {
  return !programs_on_path(environment, telltale_program).empty();
}

}  // namespace drover::play::bridge
