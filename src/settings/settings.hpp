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

  // The language.
  std::vector<fs::path> roles_path;
  std::vector<fs::path> collections_path;
  fs::path playbook_dir;
  bool merge_hashes = false;
  bool private_role_vars = false;
  bool inject_facts_as_vars = true;
  bool error_on_missing_handler = true;
  std::string gathering = "implicit";
  std::vector<std::string> run_tags;
  std::vector<std::string> skip_tags;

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
  std::string executable = "/bin/sh";

  bool become = false;
  std::string become_method = "sudo";
  std::string become_user = "root";
  std::string become_password;
  std::string become_exe;
  std::optional<std::string> become_flags;

  // Output.
  int verbosity = 0;
  bool diff = false;
  bool no_log = false;
};

/// Throws `not_supported`, naming it and its place, for a setting that drover neither honours nor
/// knows to be harmless. Under Ansible's names, `forks` starts at Ansible's 5.
Settings load_settings(const Environment& environment, bool as_ansible, const data::Warn& warn);

/// For the `config` lookup: by Ansible's own name, such as "DEFAULT_FORKS".
std::optional<data::Value> setting_named(const Settings& settings, const std::string& name);

}  // namespace drover::settings
