#include "cli/export/inventory_text.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "base/process.hpp"
#include "cli/playbooks/model_hosts.hpp"
#include "data/tagged_yaml.hpp"

namespace drover::cli {
namespace {

data::Dict variables_of_login(const provider::PoolLogin& login, const std::string& ssh_config) {
  data::Dict variables{{"ansible_host", login.address}};
  if (!login.user.empty()) variables.set("ansible_user", login.user);
  if (login.port) variables.set("ansible_port", *login.port);
  if (!login.key_file.empty()) variables.set("ansible_ssh_private_key_file", login.key_file);
  if (!login.checks_host_key) variables.set("ansible_host_key_checking", false);
  if (login.program != provider::PoolLogin().program)
    variables.set("ansible_ssh_executable", login.program);
  std::vector<std::string> words;
  if (!ssh_config.empty()) words = {"-F", shell_quote(ssh_config)};
  for (const std::string& word : login.arguments) words.push_back(shell_quote(word));
  if (!words.empty()) variables.set("ansible_ssh_common_args", join(words, " "));
  return variables;
}

/// This host reaches no port of a `local` machine that is not exposed, and no sshd runs there.
std::string ssh_arguments_through_agent(const std::string& model, const std::string& machine,
                                        const fs::path& home) {
  const std::string command = fmt::format(
      "env DROVER_HOME={} {} ssh --model {} {} \"mkdir -p /run/sshd; exec /usr/sbin/sshd -i\"",
      shell_quote(home.string()), shell_quote(own_program().string()), model, machine);
  return "-o " + shell_quote("ProxyCommand=" + boost::replace_all_copy(command, "%", "%%"));
}

data::Dict way_in_for_ansible(const wire::ModelStatus& model, const std::string& machine,
                              const provider::PoolHosts& pool, const fs::path& home) {
  if (model.provider == "plain") return {{"ansible_connection", "local"}};
  for (const provider::PoolHost& host : pool) {
    if (host.claim && host.claim->model == model.uuid && host.claim->machine == machine) {
      return variables_of_login(host.login, host.claim->ssh_config);
    }
  }
  data::Dict variables{{"ansible_user", "root"}};
  if (model.provider == "local") {
    variables.set("ansible_ssh_common_args",
                  ssh_arguments_through_agent(model.name, machine, home));
  }
  return variables;
}

}  // namespace

std::string ansible_inventory_of(const wire::ModelStatus& model,
                                 const wire::client::AllMachineDetails& details,
                                 const provider::PoolHosts& pool, const fs::path& home) {
  ModelHosts found = hosts_of_model(model, details);
  data::Dict hosts;
  for (ModelHost& host : found.hosts) {
    host.variables.update(way_in_for_ansible(model, host.machine, pool, home));
    hosts.set(host.name, std::move(host.variables));
  }
  data::Dict groups;
  for (const auto& [name, members] : found.groups) {
    if (name == "all") continue;
    data::Dict listed;
    for (const std::string& member : members) listed.set(member, data::Dict());
    groups.set(name, data::Dict{{"hosts", std::move(listed)}});
  }
  return data::write_tagged_yaml(data::Dict{
      {"all", data::Dict{{"hosts", std::move(hosts)}, {"children", std::move(groups)}}}});
}

}  // namespace drover::cli
