#pragma once

// Each but `export` is in this folder, in the file of its name or its family. All have their places
// in catalogue.cpp.

#include "cli/command.hpp"

namespace drover::cli {

CommandSpec accept_rewind_command();
CommandSpec actions_command();
CommandSpec add_machine_command();
CommandSpec add_model_command();
CommandSpec add_secret_command();
CommandSpec add_ssh_key_command();
CommandSpec add_storage_command();
CommandSpec add_token_command();
CommandSpec add_unit_command();
CommandSpec add_user_command();
CommandSpec as_root_command();
CommandSpec attach_resource_command();
CommandSpec attach_storage_command();
CommandSpec audit_command();
CommandSpec backup_command();
CommandSpec bootstrap_command();
CommandSpec cancel_command();
CommandSpec config_command();
CommandSpec constraints_command();
CommandSpec controller_command();
CommandSpec dashboard_command();
CommandSpec debug_log_command();
CommandSpec deploy_command();
CommandSpec destroy_model_command();
CommandSpec detach_storage_command();
CommandSpec down_command();
CommandSpec events_command();
CommandSpec exec_command();
CommandSpec export_command();
CommandSpec expose_command();
CommandSpec grant_command();
CommandSpec grant_secret_command();
CommandSpec history_command();
CommandSpec init_command();
CommandSpec integrate_command();
CommandSpec invite_command();
CommandSpec kill_controller_command();
CommandSpec login_command();
CommandSpec logout_command();
CommandSpec model_config_command();
CommandSpec model_constraints_command();
CommandSpec models_command();
CommandSpec pause_command();
CommandSpec pool_command();
CommandSpec protect_command();
CommandSpec refresh_command();
CommandSpec remote_command();
CommandSpec remove_application_command();
CommandSpec remove_machine_command();
CommandSpec remove_relation_command();
CommandSpec remove_secret_command();
CommandSpec remove_ssh_key_command();
CommandSpec remove_storage_command();
CommandSpec remove_unit_command();
CommandSpec remove_user_command();
CommandSpec replace_command();
CommandSpec resolved_command();
CommandSpec restore_command();
CommandSpec resume_command();
CommandSpec revoke_command();
CommandSpec revoke_secret_command();
CommandSpec revoke_token_command();
CommandSpec run_command();
CommandSpec scp_command();
CommandSpec secrets_command();
CommandSpec set_constraints_command();
CommandSpec set_model_constraints_command();
CommandSpec show_controller_command();
CommandSpec show_model_command();
CommandSpec show_secret_command();
CommandSpec show_unit_command();
CommandSpec ssh_command();
CommandSpec ssh_keys_command();
CommandSpec status_command();
CommandSpec storage_command();
CommandSpec switch_command();
CommandSpec trust_command();
CommandSpec unexpose_command();
CommandSpec unprotect_command();
CommandSpec up_command();
CommandSpec update_secret_command();
CommandSpec users_command();
CommandSpec version_command();
CommandSpec wait_command();
CommandSpec whoami_command();
CommandSpec why_command();

}  // namespace drover::cli
