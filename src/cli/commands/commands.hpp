#pragma once

// Each command is in the file of its name in this folder, and has its place in catalogue.cpp.

#include "cli/command.hpp"

namespace drover::cli {

CommandSpec accept_rewind_command();
CommandSpec add_machine_command();
CommandSpec add_model_command();
CommandSpec add_unit_command();
CommandSpec as_root_command();
CommandSpec bootstrap_command();
CommandSpec config_command();
CommandSpec controller_command();
CommandSpec debug_log_command();
CommandSpec deploy_command();
CommandSpec destroy_model_command();
CommandSpec down_command();
CommandSpec exec_command();
CommandSpec expose_command();
CommandSpec integrate_command();
CommandSpec kill_controller_command();
CommandSpec model_config_command();
CommandSpec models_command();
CommandSpec protect_command();
CommandSpec remove_application_command();
CommandSpec remove_machine_command();
CommandSpec remove_relation_command();
CommandSpec remove_unit_command();
CommandSpec resolved_command();
CommandSpec show_controller_command();
CommandSpec status_command();
CommandSpec switch_command();
CommandSpec unexpose_command();
CommandSpec unprotect_command();
CommandSpec up_command();
CommandSpec version_command();
CommandSpec wait_command();

}  // namespace drover::cli
