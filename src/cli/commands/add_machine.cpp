#include <algorithm>

#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/placement.hpp"
#include "cli/pool/choice.hpp"
#include "provider/pool/host_choice.hpp"

namespace drover::cli {
namespace {

/// Gives its name in the pool. A host that is there already keeps its name and its groups.
Task<std::string> enrol_for_machine(const Invocation& call, provider::Pool& pool,
                                    wire::Constraints constraints) {
  provider::PoolHost host = provider::parse_ssh_host(call.arguments.operands[0]);
  const provider::PoolLogin given = host.login;
  co_await pool.change([&](provider::PoolHosts& hosts) {
    const auto known = std::ranges::find_if(hosts, [&](const provider::PoolHost& other) {
      return other.name == host.name || (other.login.address == given.address &&
                                         other.login.port.value_or(22) == given.port.value_or(22));
    });
    if (known != hosts.end()) host = *known;
    if (!given.user.empty()) host.login.user = given.user;
    if (const auto key = call.arguments.text("private-key")) {
      host.login.key_file = key_file_for_pool(*key);
    }
    provider::enrol_host(hosts, host);
    provider::choose_host(hosts, {constraints, host.name});
  });
  co_return host.name;
}

/// Throws unless a host is there to be had.
Task<std::string> hosts_for_machines(const Invocation& call, wire::client::AddMachines request) {
  const std::string& operand = call.arguments.operands[0];
  if (!has_pool(call)) {
    throw Error(ErrorKind::not_supported, "drover cannot add a machine at '{}'", operand)
        .with_hint(
            "this provider makes every machine; for several, give -n. Your own hosts take "
            "`drover bootstrap --provider pool`");
  }
  const OpenPool opened = co_await open_pool(call);
  const provider::PoolHosts hosts = co_await opened.pool->read();
  const bool is_login = operand.starts_with("ssh:");
  if (request.count > 1 && (is_login || provider::find_pool_host(hosts, operand) != nullptr)) {
    throw Error(ErrorKind::invalid, "a host is one machine, so '{}' takes no -n", operand);
  }
  if (is_login) co_return co_await enrol_for_machine(call, *opened.pool, request.constraints);
  provider::choose_host(hosts, {request.constraints, operand});
  co_return operand;
}

Task<void> run_add_machine(Invocation& call) {
  const Arguments& arguments = call.arguments;
  const bool has_login = !arguments.operands.empty() && arguments.operands[0].starts_with("ssh:");
  if (arguments.has("private-key") && !has_login) {
    throw Error(ErrorKind::invalid, "--private-key is for a host that is given as ssh:USER@HOST");
  }
  wire::client::AddMachines request{.count = arguments.count("num-machines", 1).value_or(1),
                                    .constraints = constraints_of(arguments)};
  if (!arguments.operands.empty()) request.placement = co_await hosts_for_machines(call, request);
  Connection model = co_await connect_to_model(call);
  for (const std::string& id : co_await model.call(wire::client::add_machines, request)) {
    call.console.say("Added machine {}.", id);
  }
}

}  // namespace

CommandSpec add_machine_command() {
  return {.name = "add-machine",
          .operands = {"[ssh:USER@HOST | HOST | GROUP]", 0, 1},
          .summary = "Add empty machines",
          .details =
              "`deploy` and `add-unit` put units on them with --to.\n"
              "With the pool provider, it may name one of the pool's hosts or groups. "
              "ssh:USER@HOST[:PORT] enrols that host first.",
          .examples = {"drover add-machine -n 2", "drover add-machine ssh:admin@192.0.2.10"},
          .flags = {model_flag(),
                    {.names = "-n,--num-machines", .value = "N", .help = "how many (1)"},
                    unsupported("--base,--series", "machines run the system that the provider has"),
                    constraints_flag(),
                    unsupported("--disks", "storage is a folder on the machine's own disk"),
                    private_key_flag(),
                    unsupported("--public-key", "drover adds no key: give --private-key alone")},
          .run = run_add_machine};
}

}  // namespace drover::cli
