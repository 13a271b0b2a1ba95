#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/output/format.hpp"
#include "cli/output/pool_listing.hpp"
#include "cli/playbooks/flags.hpp"
#include "cli/pool/choice.hpp"
#include "cli/pool/inventory.hpp"
#include "provider/pool/host_access.hpp"

namespace drover::cli {
namespace {

using provider::PoolHost;
using provider::PoolHosts;
using provider::PoolState;
using PoolOperands = std::vector<std::string>;

std::vector<Flag> flags_of_pool_add() {
  return with_inventory_flags(
      {{.names = "--name", .value = "NAME", .help = "add: what to call the one ssh: host"},
       {.names = "--group",
        .value = "GROUP,...",
        .help = "add: put the hosts in these groups too",
        .repeats = true},
       private_key_flag(),
       {.names = "--private-address",
        .value = "IP",
        .help = "add: where the other machines reach the one host"},
       {.names = "--public-address", .value = "IP", .help = "add: where its users reach it"},
       {.names = "--reusable", .help = "add: a host is free again as soon as it is released"}});
}

void allow_only_flags(const Invocation& call, const std::string& use,
                      const std::vector<std::string>& allowed) {
  for (const auto& [flag, values] : call.arguments.flags) {
    if (flag == juju_name_key || std::ranges::count(allowed, flag) > 0) continue;
    throw Error(ErrorKind::invalid, "--{} is not for `drover pool {}`", flag, use);
  }
}

/// By UUID. None if the controller does not answer.
Task<std::map<std::string, std::string>> names_of_models(Invocation& call) {
  std::map<std::string, std::string> names;
  if (!call.home.controller_pid() && !call.home.store_location().is_etcd()) co_return names;
  auto controller = co_await async::attempt(connect_to_controller(call));
  if (!controller.ok()) co_return names;
  const wire::controller::Overview overview = co_await controller.value().overview();
  for (const auto& model : overview.models) names[model.uuid] = model.name;
  co_return names;
}

Task<void> list_pool(Invocation& call, provider::Pool& pool) {
  allow_only_flags(call, "list", {"format"});
  const Format format = format_of(call.arguments);
  const PoolHosts hosts = co_await pool.read();
  const auto models = co_await names_of_models(call);
  if (format != Format::text) {
    call.console.print(render_document(pool_document(hosts, models), format));
  } else if (hosts.empty()) {
    call.console.say("The pool is empty. `drover pool add ssh:USER@HOST` enrols a host.");
  } else {
    call.console.print(render_table(pool_rows(hosts, models), call.console.output_has_colour()));
  }
}

PoolHosts hosts_to_enrol(Invocation& call, const PoolOperands& operands) {
  const Arguments& arguments = call.arguments;
  std::vector<std::string> allowed{"name",           "group",   "private-key", "private-address",
                                   "public-address", "reusable"};
  PoolHosts hosts;
  if (operands.front().starts_with("ssh:")) {
    allow_only_flags(call, "add ssh:...", allowed);
    for (const std::string& operand : operands) {
      hosts.push_back(provider::parse_ssh_host(operand));
      hosts.back().login.key_file = key_file_for_pool(arguments.text("private-key").value_or(""));
    }
  } else {
    for (const Flag& flag : with_inventory_flags({})) allowed.push_back(flag.key());
    std::erase(allowed, "name");
    allow_only_flags(call, "add PATTERN", allowed);
    hosts = hosts_from_inventory(call, join(operands, ","));
  }

  for (const char* flag : {"name", "private-address", "public-address"}) {
    if (!arguments.has(flag) || hosts.size() == 1) continue;
    throw Error(ErrorKind::invalid, "--{} is for one host, and {} are given", flag, hosts.size());
  }
  for (PoolHost& host : hosts) {
    wire::Addresses& addresses = host.addresses;
    host.name = arguments.text("name").value_or(host.name);
    addresses.private_address =
        arguments.text("private-address").value_or(addresses.private_address);
    addresses.public_address = arguments.text("public-address").value_or(addresses.public_address);
    for (const std::string& group : arguments.list("group")) host.groups.insert(group);
    if (host.inventory) host.inventory->groups.assign(host.groups.begin(), host.groups.end());
    host.is_reusable = arguments.has("reusable");
  }
  return hosts;
}

Task<void> add_to_pool(Invocation& call, provider::Pool& pool, PoolOperands operands) {
  check_home_may_have_pool(call.home);
  const PoolHosts given = hosts_to_enrol(call, operands);
  std::vector<std::string> added;
  std::vector<std::string> updated;
  co_await pool.change([&](PoolHosts& hosts) {
    added.clear();
    updated.clear();
    for (const PoolHost& host : given) {
      (provider::enrol_host(hosts, host) ? added : updated).push_back(host.name);
    }
  });
  if (!added.empty()) call.console.say("Enrolled {}.", join(added, ", "));
  if (!updated.empty()) call.console.say("Updated {}.", join(updated, ", "));
  if (!call.home.access()) call.console.say("Next: `drover up BUNDLE --provider pool`.");
}

/// Each operand is a host or a group.
PoolHosts hosts_named_in(const PoolHosts& hosts, const PoolOperands& operands) {
  const charm::PoolNames names = names_of(hosts);
  for (const std::string& operand : operands) {
    if (names.hosts.contains(operand) || names.groups.contains(operand)) continue;
    std::vector<std::string> known(names.groups.begin(), names.groups.end());
    known.insert(known.end(), names.hosts.begin(), names.hosts.end());
    Error unknown(ErrorKind::not_found, "the pool has no host or group '{}'", operand);
    throw known.empty() ? unknown : std::move(unknown).with_nearest(operand, known);
  }
  PoolHosts named = hosts;
  std::erase_if(named, [&](const PoolHost& host) {
    return std::ranges::none_of(operands, [&](const std::string& operand) {
      return names.hosts.contains(operand) ? host.name == operand : host.goes_by(operand);
    });
  });
  return named;
}

Error host_in_use(const PoolHost& host) {
  return Error(ErrorKind::refused, "host {} is in use, as machine {}", host.name,
               host.claim.value().machine)
      .with_hint("`drover pool` names its model; remove that machine first");
}

Task<void> reuse_host(Invocation& call, provider::Pool& pool, std::string name) {
  co_await provider::finish_release(call.clock, pool, name);
  bool is_freed = false;
  co_await pool.change([&](PoolHosts& hosts) {
    PoolHost* const host = provider::find_pool_host(hosts, name);
    is_freed = host != nullptr && host->state == PoolState::released;
    if (is_freed) host->state = PoolState::free;
  });
  if (is_freed) call.console.say("Host {} is free again.", name);
}

Task<void> reuse_hosts(Invocation& call, provider::Pool& pool, PoolOperands operands) {
  allow_only_flags(call, "reuse", {});
  const PoolHosts hosts = hosts_named_in(co_await pool.read(), operands);
  const auto waits_for_word = [](const PoolHost& host) {
    return host.state == PoolState::released || host.state == PoolState::releasing;
  };
  if (std::ranges::none_of(hosts, waits_for_word))
    call.console.say("None of these hosts is released.");
  for (const PoolHost& host : hosts) {
    // A group stands for those of its hosts that were released.
    const bool is_named = std::ranges::count(operands, host.name) > 0;
    if (is_named && host.state == PoolState::used) call.fail(host_in_use(host));
    if (!waits_for_word(host)) continue;
    const auto outcome = co_await async::attempt(reuse_host(call, pool, host.name));
    if (!outcome.ok()) call.fail(outcome.error());
  }
}

Task<void> forget_host(Invocation& call, provider::Pool& pool, std::string name) {
  const auto release = co_await async::attempt(provider::finish_release(call.clock, pool, name));
  if (!release.ok() && !call.arguments.has("force")) {
    throw Error(release.error()).with_hint("--force forgets the host, with the agent still on it");
  }
  co_await pool.change([&](PoolHosts& hosts) {
    const PoolHost* const host = provider::find_pool_host(hosts, name);
    if (host == nullptr) return;
    // A machine that has yet to touch its host goes on to another.
    if (host->state == PoolState::used && host->claim->may_be_marked) throw host_in_use(*host);
    hosts.erase(hosts.begin() + (host - hosts.data()));
  });
  call.console.say("Removed {} from the pool{}.", name,
                   release.ok() ? "" : ", though its agent could not be taken off");
}

Task<void> forget_hosts(Invocation& call, provider::Pool& pool, PoolOperands operands) {
  allow_only_flags(call, "remove", {"force"});
  const PoolHosts hosts = hosts_named_in(co_await pool.read(), operands);
  for (const PoolHost& host : hosts) {
    const auto outcome = co_await async::attempt(forget_host(call, pool, host.name));
    if (!outcome.ok()) call.fail(outcome.error());
  }
}

Task<void> run_pool(Invocation& call) {
  PoolOperands operands = call.arguments.operands;
  const std::string verb = operands.empty() ? "list" : operands.front();
  if (!operands.empty()) operands.erase(operands.begin());
  const std::vector<std::string> verbs{"list", "add", "reuse", "remove"};
  if (std::ranges::count(verbs, verb) == 0) {
    call.exit_status = exit_usage;
    throw Error(ErrorKind::invalid, "there is no `drover pool {}`", verb).with_nearest(verb, verbs);
  }
  if (operands.empty() != (verb == "list")) {
    call.exit_status = exit_usage;
    throw Error(ErrorKind::invalid, "`drover pool {}` takes {}", verb,
                operands.empty() ? "at least one host" : "no hosts")
        .with_hint("`drover help pool` has examples");
  }
  const OpenPool opened = co_await open_pool(call);
  if (verb == "list") co_await list_pool(call, *opened.pool);
  if (verb == "add") co_await add_to_pool(call, *opened.pool, operands);
  if (verb == "reuse") co_await reuse_hosts(call, *opened.pool, operands);
  if (verb == "remove") co_await forget_hosts(call, *opened.pool, operands);
}

}  // namespace

CommandSpec pool_command() {
  std::vector<Flag> flags{
      format_flag(),
      {.names = "--force", .help = "remove: forget a host whose agent cannot be taken off"}};
  for (Flag& flag : flags_of_pool_add()) flags.push_back(std::move(flag));
  return {
      .name = "pool",
      .operands = {"[list | add HOSTS | reuse HOSTS | remove HOSTS]", 0, any_number},
      .summary = "List, enrol, reuse or forget the pool provider's hosts",
      .details =
          "`add` takes hosts as ssh:USER@HOST[:PORT], or a pattern over an Ansible inventory, "
          "whose groups, variables and SSH settings it copies. It connects to none, and needs no "
          "controller. Adding a host again replaces its settings.\n"
          "A host whose machine was removed keeps its data, and gets no other machine until "
          "`reuse` names it or one of its groups. `remove` forgets hosts that are not in use.",
      .examples = {"drover pool add ssh:admin@db1.example.com --group databases",
                   "drover pool add 'web:&staging' -i hosts.ini", "drover pool --format json",
                   "drover pool reuse db1.example.com"},
      .flags = flags,
      .run = run_pool};
}

}  // namespace drover::cli
