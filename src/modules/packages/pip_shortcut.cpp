#include "modules/packages/pip_shortcut.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/process.hpp"
#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "modules/facts/facts.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

// The settings that say where packages come from and what is printed. Any other, such as `target`,
// `upgrade` or `constraint`, may give pip work although all is installed.
constexpr const char* harmless_pip_values =
    "i|f|index-url|extra-index-url|find-links|trusted-host|proxy|cert|client-cert|timeout|"
    "default-timeout|retries|cache-dir|progress-bar|root-user-action|only-binary|no-binary|"
    "config-file";
constexpr const char* harmless_pip_flags =
    "q+|quiet|pre|no-index|no-cache-dir|no-color|no-input|no-deps|no-build-isolation|prefer-binary|"
    "no-warn-script-location|disable-pip-version-check|break-system-packages";

bool is_among_pip_settings(const char* settings, const std::string& name) {
  return data::Regex(settings).full_match(canonical_python_name(name)).has_value();
}

/// Those of its variables and files, by their canonical names.
std::multimap<std::string, std::string> standing_pip_settings(const std::string& prefix) {
  std::multimap<std::string, std::string> settings;
  for (const auto& [name, value] : current_environment()) {
    if (name.starts_with("PIP_")) settings.emplace(canonical_python_name(name.substr(4)), value);
  }
  for (const std::string& path :
       {std::string("/etc/pip.conf"), std::string("/etc/xdg/pip/pip.conf"), prefix + "/pip.conf",
        expand_path("~/.pip/pip.conf"), expand_path("~/.config/pip/pip.conf"),
        expand_path("$XDG_CONFIG_HOME/pip/pip.conf"), expand_path("$PIP_CONFIG_FILE")}) {
    const std::string text = read_if_possible(path);
    const data::Regex setting(R"(^[ \t]*([\w-]+)[ \t]*(?:=|:(?!//))(.*))", {.multiline = true});
    for (const data::RegexMatch& match : setting.find_all(text)) {
      settings.emplace(canonical_python_name(*match.groups[1]), trim(*match.groups[2]));
    }
  }
  return settings;
}

/// Those that `extra_args` gives. A word that is no option nor an option's value has no name.
std::multimap<std::string, std::string> given_pip_settings(const std::string& extra_args) {
  std::multimap<std::string, std::string> settings;
  const std::vector<std::string> words = data::split_like_shell(extra_args);
  for (std::size_t at = 0; at < words.size(); ++at) {
    const auto option = data::Regex("--?([a-z-]+)(=.*)?").full_match(words[at]);
    const std::string name(option ? *option->groups[1] : "");
    settings.emplace(name, "true");
    if (is_among_pip_settings(harmless_pip_values, name) && !option->groups[2]) ++at;
  }
  return settings;
}

bool pip_settings_allow_shortcut(const Arguments& args, const PythonEnvironment& environment) {
  auto settings = standing_pip_settings(environment.prefix());
  settings.merge(given_pip_settings(args.text("extra_args")));
  bool may_break_system = args.flag("break_system_packages");
  for (const auto& [name, value] : settings) {
    if (!is_among_pip_settings(harmless_pip_values, name) &&
        !is_among_pip_settings(harmless_pip_flags, name)) {
      return false;
    }
    if (name == "break-system-packages" && data::to_flag(value) == true) may_break_system = true;
  }
  return may_break_system || !environment.is_externally_managed();
}

std::vector<std::string> lines_of_pip_requirements(const std::string& text) {
  std::vector<std::string> lines;
  for (const std::string& line : bare_lines(without_bom(text))) {
    std::string bare = trim(data::Regex(R"((^|\s)#.*)").substitute(line, "").first);
    if (!bare.empty()) lines.push_back(std::move(bare));
  }
  return lines;
}

}  // namespace

std::optional<std::string> output_without_pip(const Arguments& args,
                                              std::vector<std::string> packages,
                                              const std::string& folder,
                                              const PythonEnvironment& environment) {
  const bool is_wanted = args.text("state") == "present";
  if (!is_wanted && args.text("state") != "absent") return std::nullopt;
  if (args.flag("editable") || !pip_settings_allow_shortcut(args, environment)) return std::nullopt;
  if (const std::string& file = args.text("requirements"); !file.empty()) {
    const std::vector<std::string> lines = lines_of_pip_requirements(
        read_if_possible(file.starts_with('/') ? file : join_path(folder, file)));
    if (lines.empty()) return std::nullopt;
    packages.insert(packages.end(), lines.begin(), lines.end());
  }
  std::string output;
  for (const std::string& text : packages) {
    const std::optional<PythonRequirement> requirement = parse_python_requirement(text);
    if (!requirement) return std::nullopt;
    if (is_wanted ? !environment.satisfies(*requirement)
                  : environment.mentions(requirement->name)) {
      return std::nullopt;
    }
    if (is_wanted) output += fmt::format("Requirement already satisfied: {}\n", text);
  }
  return output;
}

}  // namespace drover::modules
