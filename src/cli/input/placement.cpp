#include "cli/input/placement.hpp"

#include "wire/names.hpp"

namespace drover::cli {

Flag num_units_flag() {
  return {.names = "-n,--num-units", .value = "N", .help = "how many units (1)"};
}

Flag to_flag() {
  return {.names = "--to",
          .value = "MACHINE,...",
          .help = "machines for the first units; the rest get new ones"};
}

std::vector<std::string> placement_of(const Arguments& arguments, int count) {
  std::vector<std::string> machines = arguments.list("to");
  for (const std::string& machine : machines) {
    if (machine == "new" || wire::is_machine_id(machine)) continue;
    throw Error(ErrorKind::not_supported, "drover cannot place a unit on '{}'", machine)
        .with_hint("--to takes machine numbers and 'new', but no containers or zones");
  }
  if (std::ssize(machines) > count) {
    throw Error(ErrorKind::invalid, "--to names {} for {}", counted(machines.size(), "machine"),
                counted(count, "unit"))
        .with_hint("give --num-units {} too", machines.size());
  }
  return machines;
}

}  // namespace drover::cli
