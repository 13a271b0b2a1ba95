#include "role/running/python.hpp"

#include <cstdlib>

#include "play/bridge/interpreter.hpp"

namespace drover::role {
namespace {

constexpr const char* installer_text = R"(- hosts: all
  gather_facts: true
  tasks:
    - name: Install ansible-core, for the role's Python plugins
      package: {name: ansible-core, update_cache: true}
      when: ansible_facts.pkg_mgr != 'apt'
    # Debian's recommends all of Ansible's collections, which take minutes to install.
    - name: Install ansible-core, for the role's Python plugins
      apt: {name: ansible-core, update_cache: true, install_recommends: false}
      when: ansible_facts.pkg_mgr == 'apt'
)";

/// They are in the agent and not in the charm, since they must match the engine.
const std::map<std::string, std::string_view>& bridge_files() {
  static const std::map<std::string, std::string_view> files{
#include "role/running/bridge_files.inc"
  };
  return files;
}

}  // namespace

fs::path bridge_home(const Installed& charm) {
  return charm.unit_folder() / "bridge";
}

void prepare_bridge(const Installed& charm) {
  for (const auto& [name, text] : bridge_files()) {
    const fs::path file = bridge_home(charm) / name;
    if (fs::exists(file) && read_file(file) == text) continue;
    make_private_folder(file.parent_path());
    write_file(file, text);
  }
  setenv("ANSIBLE_COLLECTIONS_PATH", (charm.folder / collections_folder).c_str(), 1);
}

std::optional<fs::path> ansible_installer(const Installed& charm) {
  if (!charm.manifest.needs_python || charm.is_on_shared_host) return std::nullopt;
  if (play::bridge::has_ansible(current_environment())) return std::nullopt;
  fs::path playbook = bridge_home(charm) / "install-ansible.yml";
  write_file(playbook, installer_text);
  return playbook;
}

}  // namespace drover::role
