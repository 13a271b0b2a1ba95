#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace drover::modules {

// Python's requirements, versions and markers, as PEP 508 and PEP 440 have them. What is not
// understood gives no answer, and is then for pip to judge.

/// "Name[extra] >=1, <2; python_version > '3'"
struct PythonRequirement {
  std::string name;  ///< In its canonical form, as are the extras.
  std::vector<std::string> extras;
  std::string specifiers;
  std::string marker;
};

/// None for a path or a URL.
std::optional<PythonRequirement> parse_python_requirement(const std::string& text);

/// "Zope.Interface" is "zope-interface".
std::string canonical_python_name(std::string_view name);

/// Whether the version is within all of ">=1, <2". A pre-release counts, as an installed one does.
std::optional<bool> python_version_fits(const std::string& version, const std::string& specifiers);

/// An empty marker holds.
std::optional<bool> python_marker_holds(const std::string& marker,
                                        const std::map<std::string, std::string>& variables);

}  // namespace drover::modules
