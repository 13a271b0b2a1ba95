#include "cli/pool/inventory.hpp"

#include "cli/playbooks/flags.hpp"
#include "cli/playbooks/kept_variables.hpp"
#include "cli/playbooks/session.hpp"
#include "cli/pool/choice.hpp"
#include "data/python.hpp"
#include "play/assignment/route.hpp"
#include "play/reading.hpp"

namespace drover::cli {
namespace {

/// The controller works in another folder than this command.
std::vector<std::string> with_absolute_ssh_paths(std::vector<std::string> words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (!words[at].starts_with("-F") && !words[at].starts_with("-i")) continue;
    const std::size_t start = words[at].size() == 2 ? 0 : 2;
    if (start == 0 && ++at == words.size()) break;
    const std::string path = words[at].substr(start);
    if (fs::exists(path)) words[at].replace(start, path.size(), fs::absolute(path));
  }
  return words;
}

provider::PoolLogin pool_login_of(const play::Route& route) {
  if (route.type != "ssh") {
    throw Error(ErrorKind::not_supported, "host {} has the connection '{}', and a pool needs 'ssh'",
                route.host, route.type)
        .with_hint("leave it out of the pattern: 'PATTERN:!{}'", route.host);
  }
  if (!route.password.empty()) {
    throw Error(ErrorKind::not_supported,
                "host {} logs in with a password, which a pool does not keep", route.host)
        .with_hint("put a key there, and give `-e ansible_password=` to pass the password over");
  }
  const bool is_path = route.ssh_executable.find('/') != std::string::npos;
  return {.address = route.address,
          .port = route.port,
          .user = route.user,
          .key_file = key_file_for_pool(route.private_key_file),
          .checks_host_key = route.checks_host_key,
          .program = is_path ? fs::absolute(route.ssh_executable).string() : route.ssh_executable,
          .arguments = with_absolute_ssh_paths(route.ssh_arguments),
          .timeout_seconds = route.timeout_seconds};
}

provider::PoolHost pool_host_of(play::Reading& reading, const std::string& name) {
  const play::SharedVariables variables = reading.variables.complete({}, &name);
  const jinja::Templar templar(reading.engine, *variables);
  const auto text_of = [&](std::string_view variable) {
    const std::optional<data::Value> written = variables->find(variable);
    return written ? data::to_str(templar.evaluate(*written)) : "";
  };
  const playbook::TaskSpec no_task;
  const play::tasks::Destination destination =
      play::tasks::find_destination(name, templar, {no_task, templar}, reading.options.settings);

  provider::PoolHost host{.name = name, .login = pool_login_of(destination.route)};
  host.addresses.private_address = text_of("drover_private_address");
  host.addresses.public_address = text_of("drover_public_address");
  const data::Value groups = variables->find("group_names").value_or(data::List());
  for (const data::Value& group : groups.as_list()) {
    if (group.as_string() != "ungrouped") host.groups.insert(group.as_string());
  }
  return host;
}

}  // namespace

provider::PoolHosts hosts_from_inventory(Invocation& call, const std::string& pattern) {
  PlaybookSession session(call, settings_of(call), DisplayOptions::Style::tasks);
  const play::RunOptions options = play::with_masked_warnings(session.run_options());
  play::Reading reading(options);
  reading.use_variables_beside(fs::current_path());
  reading.variables.set_playbook_folder(fs::current_path());

  VariableKeeper keeper(options.loader, options.settings.merge_hashes, options.warn);
  provider::PoolHosts hosts;
  for (const std::string& name : session.inventory().hosts_matching(pattern)) {
    provider::PoolHost& host = hosts.emplace_back(pool_host_of(reading, name));
    keeper.keep(session.inventory().named_layers_of(name),
                host.inventory.emplace(wire::HostInventory{.name = name}));
  }
  if (!hosts.empty()) return hosts;
  throw Error(ErrorKind::not_found, "no host of the inventory matches '{}'", pattern)
      .with_hint("name the inventory with -i, or enrol one host as ssh:USER@HOST");
}

}  // namespace drover::cli
