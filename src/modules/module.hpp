#pragma once

#include <map>

#include "modules/arguments.hpp"
#include "modules/system/accounts.hpp"

namespace drover::modules {

/// One run of a module. To fail, it throws: the message becomes `msg`, and the fields that it had
/// put in `result` stay.
struct Context {
  Arguments args;
  bool check_mode = false;
  bool diff_mode = false;

  bool changed = false;
  data::Dict result;
  data::List warnings;
  Accounts accounts{};
};

struct Module {
  ArgumentSpec spec;
  void (*run)(Context&) = nullptr;
  bool supports_check_mode = true;
  std::string collection = "ansible.builtin";  ///< Where Ansible has it.
  bool returns_facts = false;  ///< Later items of a loop must then wait for its result.

  /// Whether a call downloads or reads an archive, which only `drover-agent` can do. The control
  /// node asks, so the answer must follow from the arguments alone. Null for never.
  bool (*needs_agent)(const Arguments&) = nullptr;
};

inline data::List list_of(const std::vector<std::string>& texts) {
  return {texts.begin(), texts.end()};
}

/// Ends the run, and has Ansible's Python do the call instead: `module` if it is given, or else the
/// one of this name. Only for a module that has changed nothing yet. The reason completes "it needs
/// Python, since ...".
[[noreturn]] void leave_to_python(std::string reason, std::string module = "");

/// What `leave_to_python` throws. It is no `std::exception`, so no module catches it by mistake.
struct LeftToPython {
  std::string reason;
  std::string module;
};

/// Modules by their short names.
using Catalog = std::map<std::string, Module, std::less<>>;

}  // namespace drover::modules
