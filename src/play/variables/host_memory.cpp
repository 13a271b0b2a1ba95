#include "play/variables/host_memory.hpp"

#include <algorithm>

#include "data/loader.hpp"
#include "data/python.hpp"
#include "playbook/keywords.hpp"

namespace drover::play {
namespace {

/// Facts come from the host. One that became a variable of these names would let the host say how
/// and where later tasks run: on the control node, for one.
bool would_steer_the_run(const std::string& name) {
  static const playbook::Names names{"ansible_async_dir",
                                     "ansible_connection",
                                     "ansible_delegated_vars",
                                     "ansible_executable",
                                     "ansible_facts",
                                     "ansible_host",
                                     "ansible_host_key_checking",
                                     "ansible_module_compression",
                                     "ansible_network_os",
                                     "ansible_pass",
                                     "ansible_password",
                                     "ansible_pipelining",
                                     "ansible_playbook_python",
                                     "ansible_port",
                                     "ansible_private_key",
                                     "ansible_private_key_file",
                                     "ansible_rsync_path",
                                     "ansible_timeout",
                                     "ansible_user",
                                     "group_names"};
  static const playbook::Names prefixes{
      "ansible_become",  "ansible_connection_", "ansible_local_", "ansible_paramiko_",
      "ansible_remote_", "ansible_scp_",        "ansible_sftp_",  "ansible_shell_",
      "ansible_ssh_",    "ansible_su_",         "ansible_sudo",   "ansible_winrm_",
      "inventory_"};
  if (name.starts_with("ansible_ssh_host_key_") && name != "ansible_ssh_host_key_checking") {
    return false;
  }
  return playbook::is_among(name, names) || name == "ansible_su" ||
         (name.starts_with("ansible_") && name.ends_with("_interpreter")) ||
         std::ranges::any_of(prefixes,
                             [&](const auto& prefix) { return name.starts_with(prefix); });
}

}  // namespace

void HostMemory::add(const data::Value& layer, const data::Dict& variables) const {
  data::Dict& all = layer.as_dict();
  if (merges_) {
    all = data::combine_variables(all, variables, true);
  } else {
    all.update(variables);
  }
}

void HostMemory::add_facts(const data::Dict& facts) {
  constexpr std::string_view prefix = "ansible_";
  // `ansible_facts` is made anew, since a variable may hold the old one.
  data::Dict together = facts_.find("ansible_facts")->as_dict();
  data::Dict& layer = facts_.as_dict();
  for (const auto& [key, value] : facts) {
    const std::string name = data::to_str(key);
    const bool is_local = name == "ansible_local";
    together.set(name.starts_with(prefix) && !is_local ? name.substr(prefix.size()) : key, value);
    if (is_local || (injects_facts_ && !would_steer_the_run(name))) layer.set(key, value);
  }
  layer.set("ansible_facts", std::move(together));
  given_facts_.update(facts);
  ++facts_version_;
}

void HostMemory::clear_facts() {
  given_facts_ = {};
  facts_ = data::Dict{{"ansible_facts", data::Dict{}}};
  ++facts_version_;
}

void HostMemory::set(const std::string& name, data::Value value) {
  remembered_[1].as_dict().set(name, std::move(value));
}

bool HostMemory::has_gathered() const {
  return facts_.find("ansible_facts")->find("module_setup") != nullptr;
}

}  // namespace drover::play
