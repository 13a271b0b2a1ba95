#include "modules/packages/python_environment.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

/// It imports only what Python has loaded anyway.
constexpr const char* python_description_script = R"(import os, sys
name = sys.implementation.name
for setting in dict(
    path=":".join(filter(None, sys.path)),
    prefix=sys.prefix,
    base_prefix=sys.base_prefix,
    library=os.path.dirname(os.__file__),
    python_version="%d.%d" % sys.version_info[:2],
    python_full_version=sys.version.split()[0],
    implementation_name=name,
    platform_python_implementation={"cpython": "CPython", "pypy": "PyPy"}[name],
    os_name=os.name,
    sys_platform=sys.platform,
    platform_system=os.uname().sysname,
    platform_machine=os.uname().machine,
).items():
    print("%s=%s" % setting)
)";

struct PythonMetadata {
  std::string version;
  std::vector<std::string> requirements;
};

PythonMetadata read_python_metadata(const std::string& record) {
  const std::string text = read_if_possible(record + "/METADATA");
  PythonMetadata metadata;
  for (const std::string& line : bare_lines(text.substr(0, text.find("\n\n")))) {
    if (line.empty()) break;
    const std::string value = trim(line.substr(line.find(':') + 1));
    if (line.starts_with("Version:")) metadata.version = value;
    if (line.starts_with("Requires-Dist:")) metadata.requirements.push_back(value);
  }
  return metadata;
}

}  // namespace

std::optional<PythonEnvironment> PythonEnvironment::of(std::vector<std::string> interpreter) {
  if (interpreter.empty() || !path_exists(interpreter.front())) return std::nullopt;
  interpreter.insert(interpreter.end(), {"-c", python_description_script});
  const ProgramOutput output = run_program({.argv = std::move(interpreter), .directory = "/"});
  std::map<std::string, std::string> variables = settings_in(output.out);
  if (output.status != 0 || !variables.contains("platform_machine")) return std::nullopt;
  return PythonEnvironment(std::move(variables));
}

PythonEnvironment::PythonEnvironment(std::map<std::string, std::string> variables)
    : variables_(std::move(variables)) {
  for (const std::string& folder : split(variables_.at("path"), ':')) read_folder(folder);
}

void PythonEnvironment::read_folder(const std::string& folder) {
  const data::Regex record_name(R"((.+?)(-\d.*)?\.(dist-info|egg-info|egg-link|egg))");
  std::vector<std::string> names{base_name(folder)};  // An egg is itself on the path.
  if (is_folder(folder)) std::ranges::copy(names_if_any(folder), std::back_inserter(names));
  std::map<std::string, std::vector<std::string>> found;
  for (const std::string& name : names) {
    if (const auto match = record_name.full_match(name)) {
      found[canonical_python_name(*match->groups[1])].push_back(join_path(folder, name));
    }
  }
  records_.merge(found);
}

bool PythonEnvironment::is_externally_managed() const {
  return prefix() == variables_.at("base_prefix") &&
         path_exists(join_path(variables_.at("library"), "EXTERNALLY-MANAGED"));
}

bool PythonEnvironment::has_pip() const {
  return std::ranges::any_of(split(variables_.at("path"), ':'), [](const std::string& folder) {
    return path_exists(join_path(folder, "pip/__main__.py"));
  });
}

bool PythonEnvironment::satisfies(const PythonRequirement& requirement) const {
  std::set<std::string> visited;
  return satisfies(requirement, "", visited);
}

bool PythonEnvironment::satisfies(const PythonRequirement& requirement,
                                  const std::string& extra_of_parent,
                                  std::set<std::string>& visited) const {
  std::map<std::string, std::string> variables = variables_;
  variables["extra"] = extra_of_parent;
  const std::optional<bool> applies = python_marker_holds(requirement.marker, variables);
  if (applies != true) return applies.has_value();

  const auto records = records_.find(requirement.name);
  if (records == records_.end() || records->second.size() != 1) return false;
  const PythonMetadata metadata = read_python_metadata(records->second.front());
  if (metadata.version.empty()) return false;
  if (python_version_fits(metadata.version, requirement.specifiers) != true) return false;

  std::vector<std::string> extras = requirement.extras;
  extras.emplace_back();
  for (const std::string& extra : extras) {
    if (!visited.insert(requirement.name + '[' + extra).second) continue;
    for (const std::string& text : metadata.requirements) {
      const std::optional<PythonRequirement> needed = parse_python_requirement(text);
      if (!needed || !satisfies(*needed, extra, visited)) return false;
    }
  }
  return true;
}

}  // namespace drover::modules
