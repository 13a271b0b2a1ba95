#include <algorithm>

#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/placement.hpp"
#include "cli/input/pool_choice.hpp"
#include "provider/pool/host_choice.hpp"

namespace drover::cli {
namespace {

/// Gives its name in the pool. A host that is there already keeps its name and its groups.
std::string enrol_for_machine(const Invocation& call, const wire::Constraints& constraints) {
  provider::PoolHost host = provider::parse_ssh_host(call.arguments.operands[0]);
  const provider::PoolLogin given = host.login;
  provider::PoolFile(call.home.root()).change([&](provider::PoolHosts& hosts) {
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
  return host.name;
}

/// Throws unless a host is there to be had.
std::string hosts_for_machines(const Invocation& call, const wire::client::AddMachines& request) {
  const std::string& operand = call.arguments.operands[0];
  const std::optional<provider::PoolHosts> pool = pool_of(call);
  if (!pool) {
    throw Error(ErrorKind::not_supported, "drover cannot add a machine at '{}'", operand)
        .with_hint(
            "this provider makes every machine; for several, give -n. Your own hosts take "
            "`drover bootstrap --provider pool`");
  }
  const bool is_login = operand.starts_with("ssh:");
  if (request.count > 1 && (is_login || provider::find_pool_host(*pool, operand) != nullptr)) {
    throw Error(ErrorKind::invalid, "a host is one machine, so '{}' takes no -n", operand);
  }
  if (is_login) return enrol_for_machine(call, request.constraints);
  provider::choose_host(*pool, {request.constraints, operand});
  return operand;
}

Task<void> run_add_machine(Invocation& call) {
  const Arguments& arguments = call.arguments;
  const bool has_login = !arguments.operands.empty() && arguments.operands[0].starts_with("ssh:");
  if (arguments.has("private-key") && !has_login) {
    throw Error(ErrorKind::invalid, "--private-key is for a host that is given as ssh:USER@HOST");
  }
  wire::client::AddMachines request{.count = arguments.count("num-machines", 1).value_or(1),
                                    .constraints = constraints_of(arguments)};
  if (!arguments.operands.empty()) request.placement = hosts_for_machines(call, request);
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
