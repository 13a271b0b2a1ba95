#pragma once

#include "role/packing/study.hpp"

namespace drover::role::packing {

/// What its tasks need of Ansible itself, on the systems that units usually run.
struct PythonNeeds {
  bool is_needed = false;
  std::set<std::string> collections;
  std::vector<Error> missing;  ///< Modules that every run comes to, and that are not installed.
};

PythonNeeds python_needs_of(Study& study);

/// Where each of them is, and each that those depend on. Any that is not installed is left out.
std::map<std::string, fs::path> with_dependencies(const std::set<std::string>& collections,
                                                  Study& study);

}  // namespace drover::role::packing
