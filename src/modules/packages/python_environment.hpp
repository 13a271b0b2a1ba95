#pragma once

#include <set>

#include "modules/packages/python_requirements.hpp"

namespace drover::modules {

/// What one Python has installed, read from the *.dist-info folders on its path.
class PythonEnvironment {
 public:
  /// Starts the interpreter once, to learn its path. None if it does not answer.
  static std::optional<PythonEnvironment> of(std::vector<std::string> interpreter);

  const std::string& prefix() const { return variables_.at("prefix"); }

  /// Whether pip refuses to touch it without `--break-system-packages`.
  bool is_externally_managed() const;
  bool has_pip() const;

  /// Whether there is any trace of a package of this canonical name.
  bool mentions(const std::string& name) const { return records_.contains(name); }

  /// True only if it is certain that the package, and all that it needs, is installed.
  bool satisfies(const PythonRequirement& requirement) const;

 private:
  explicit PythonEnvironment(std::map<std::string, std::string> variables);

  void read_folder(const std::string& folder);
  bool satisfies(const PythonRequirement& requirement, const std::string& extra_of_parent,
                 std::set<std::string>& visited) const;

  std::map<std::string, std::string> variables_;  ///< Those of markers, and a few more.

  /// For each name, the records in the first folder that has any.
  std::map<std::string, std::vector<std::string>> records_;
};

}  // namespace drover::modules
