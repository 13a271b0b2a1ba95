#include "cli/input/placement.hpp"

#include "wire/names.hpp"

namespace drover::cli {

Flag num_units_flag() {
  return {.names = "-n,--num-units", .value = "N", .help = "how many units (1)"};
}

Flag to_flag() {
  return {.names = "--to",
          .value = "MACHINE,...",
          .help = "machines, or a pool's hosts or groups, for the first units"};
}

std::vector<std::string> placement_of(const Arguments& arguments, int count,
                                      const charm::PoolNames& pool) {
  std::vector<std::string> machines = arguments.list("to");
  for (std::string& machine : machines) {
    if (machine == "new" || wire::is_machine_id(machine) || wire::is_unit_name(machine)) continue;
    if (const std::optional<std::string> hosts = charm::placement_in_pool(machine, pool)) {
      machine = *hosts;
      continue;
    }
    throw Error(ErrorKind::not_supported, "drover cannot place a unit on '{}'", machine)
        .with_hint(
            "--to takes machine numbers, units to stand beside, 'new', and the hosts and groups "
            "that `drover pool` lists, but no containers or zones");
  }
  if (std::ssize(machines) > count) {
    throw Error(ErrorKind::invalid, "--to names {} for {}", counted(machines.size(), "machine"),
                counted(count, "unit"))
        .with_hint("give --num-units {} too", machines.size());
  }
  return machines;
}

Flag constraints_flag() {
  return {.names = "--constraints",
          .value = "KEY=VALUE",
          .help = "the least that a machine must have: arch, cores, mem, root-disk",
          .repeats = true};
}

wire::Constraints constraints_of(const Arguments& arguments) {
  return wire::parse_constraints(join(arguments.values("constraints"), " "));
}

Flag storage_flag() {
  return {.names = "--storage",
          .value = "NAME=SIZE,COUNT",
          .help = "what each new unit gets of the charm's storage",
          .repeats = true};
}

wire::StorageRequests storage_requests(const std::vector<std::string>& pairs) {
  wire::StorageRequests requests;
  for (const std::string& pair : pairs) {
    const std::size_t equals = std::min(pair.find('='), pair.size());
    requests[pair.substr(0, equals)] =
        wire::parse_storage_request(pair.substr(std::min(equals + 1, pair.size())));
  }
  return requests;
}

Flag attach_storage_flag() {
  return {.names = "--attach-storage",
          .value = "ID,...",
          .help = "detached storage for the one unit, which goes on its machine",
          .repeats = true};
}

Flag batch_flag() {
  return {.names = "--batch",
          .value = "N",
          .help = "change this many units at a time; 0 is all at once"};
}

Flag rollback_flag() {
  return {.names = "--rollback", .help = "undo the last such change"};
}

}  // namespace drover::cli
