#pragma once

#include <map>
#include <optional>

#include "base/process.hpp"
#include "data/loader.hpp"

namespace drover::settings {

/// ansible.cfg and the ANSIBLE_* variables, over the defaults. Each setting that drover honours is
/// a field here; the command line's flags are written over them.
struct Settings {
  fs::path file;  ///< The ansible.cfg that was read, if any.

  // Inventory.
  std::vector<std::string> inventory{"/etc/ansible/hosts"};
  std::string host_pattern_mismatch = "warning";
  std::vector<std::string> inventory_formats{"host_list", "script", "auto", "yaml", "ini", "toml"};
  std::vector<std::string> inventory_ignored_endings{".pyc", ".pyo",  ".swp", ".bak",
                                                     "~",    ".rpm",  ".md",  ".txt",
                                                     ".rst", ".orig", ".cfg", ".retry"};
  std::vector<std::string> inventory_ignored_patterns;
  std::vector<std::string> yaml_extensions{".yml", ".yaml", ".json"};
  std::vector<std::string> group_precedence{
      "all_inventory",    "groups_inventory",         "all_plugins_inventory",
      "all_plugins_play", "groups_plugins_inventory", "groups_plugins_play"};
  std::string invalid_group_names = "never";  ///< Whether their odd characters are replaced.
  bool needs_some_inventory = false;
  bool needs_every_inventory = false;
  bool warns_of_no_inventory = true;
  bool warns_of_only_localhost = true;
  bool shows_script_errors = true;
  bool exports_inventory = false;

  // The language.
  std::vector<fs::path> roles_path;
  std::vector<fs::path> collections_path;
  fs::path playbook_dir;
  bool merge_hashes = false;
  bool private_role_vars = false;
  bool private_role_vars_is_set = false;
  bool inject_facts_as_vars = true;
  bool error_on_missing_handler = true;
  std::string gathering = "implicit";
  std::vector<std::string> run_tags;
  std::vector<std::string> skip_tags;
  std::string ansible_managed = "Ansible managed";
  std::string module_name = "command";  ///< For `drover adhoc`, as are the arguments.
  std::string module_arguments;

  // Python plugins. Ansible reads these too; drover must know whether there are any.
  std::vector<fs::path> module_path;
  std::vector<fs::path> more_module_folders;  ///< From the command line.
  std::vector<fs::path> action_plugin_path;
  std::vector<fs::path> filter_plugin_path;
  std::vector<fs::path> test_plugin_path;
  std::vector<fs::path> lookup_plugin_path;
  std::vector<fs::path> vars_plugin_path;
  std::vector<std::string> vars_plugins{"host_group_vars"};

  // Facts between runs.
  std::string fact_cache = "memory";  ///< Or "jsonfile".
  fs::path fact_cache_folder;
  std::string fact_cache_prefix;
  int fact_cache_seconds = 86400;  ///< 0 is for ever.
  bool flushes_fact_cache = false;

  // Strategies.
  std::string strategy = "linear";
  int forks = 100;
  bool force_handlers = false;
  bool any_errors_fatal = false;
  int task_timeout = 0;
  int poll_interval = 15;

  // Connections.
  std::string connection = "ssh";
  std::string remote_user;
  std::optional<int> remote_port;
  std::string private_key_file;
  std::string connection_password;
  int timeout = 10;
  int ssh_retries = 0;
  bool host_key_checking = true;
  std::string ssh_executable = "ssh";
  std::optional<std::string> ssh_args;
  std::string ssh_common_args;
  std::string ssh_extra_args;
  std::string remote_tmp = "~/.ansible/tmp";
  std::string interpreter_python = "auto";
  std::string async_dir = "~/.ansible_async";
  std::string executable = "/bin/sh";
  bool asks_connection_password = false;
  fs::path connection_password_file;

  bool become = false;
  std::string become_method = "sudo";
  std::string become_user = "root";
  std::string become_password;
  std::string become_exe;
  std::optional<std::string> become_flags;
  bool become_allows_same_user = false;
  bool asks_become_password = false;
  fs::path become_password_file;

  // Vaults.
  std::vector<std::string> vault_identities;
  std::string vault_identity = "default";
  std::string vault_encrypt_identity;
  std::string vault_encrypt_salt;
  fs::path vault_password_file;
  bool vault_ids_must_match = false;
  bool asks_vault_password = false;
  std::string editor = "vi";
  std::string pager = "less";

  // Output.
  int verbosity = 0;
  bool diff = false;
  bool no_log = false;
  std::string stdout_callback = "default";  ///< The short name of one that drover has.
  bool adhoc_uses_callback = false;
  std::string result_format = "json";
  bool forces_colour = false;
  bool forbids_colour = false;
  bool shows_skipped = true;
  bool shows_ok = true;
  bool shows_custom_stats = false;
  bool shows_deprecations = true;
  bool failures_to_stderr = false;
  bool marks_check_mode = false;
  int diff_context = 3;
  fs::path log_path;
  bool writes_retry_files = false;
  fs::path retry_files_folder;

  // The callbacks beside `stdout_callback`, and the settings of all.
  std::vector<std::string> callbacks;  ///< The short names of those that drover has.
  std::vector<fs::path> callback_folders;
  int json_indent = 4;
  std::optional<int> profile_tasks_limit = 20;  ///< None for all.
  std::string profile_tasks_order = "descending";
  bool profile_tasks_only_sums_up = false;
  bool profile_roles_only_sums_up = false;
  fs::path junit_folder;
  bool junit_has_class_per_file = false;
  fs::path junit_base_folder;
  std::optional<std::string> junit_outside_folder;  ///< Stands for any outside the base folder.
  bool junit_fails_on_change = false;
  bool junit_fails_on_ignore = false;
  bool junit_has_setup_tasks = true;
  bool junit_hides_arguments = false;
  std::string junit_case_prefix;

  /// By Ansible's name, the text of each setting that was given and has no field.
  std::map<std::string, std::string> others;
};

/// Throws `not_supported`, naming it and its place, for a setting that drover neither honours nor
/// knows to be harmless. Under Ansible's names, `forks` starts at Ansible's 5.
Settings load_settings(const Environment& environment, bool as_ansible, const data::Warn& warn);

/// For the `config` lookup: by Ansible's own name, such as "DEFAULT_FORKS".
std::optional<data::Value> setting_named(const Settings& settings, const std::string& name);

}  // namespace drover::settings
