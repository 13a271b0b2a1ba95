#pragma once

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
};

inline data::List list_of(const std::vector<std::string>& texts) {
  return {texts.begin(), texts.end()};
}

// Each is a file in builtin/.
Module assemble_module();
Module async_status_module();
Module blockinfile_module();
Module command_module();
Module copy_module();
Module file_module();
Module find_module();
Module group_module();
Module lineinfile_module();
Module ping_module();
Module replace_module();
Module setup_module();
Module shell_module();
Module slurp_module();
Module stat_module();
Module tempfile_module();
Module user_module();
Module wait_for_module();

}  // namespace drover::modules
