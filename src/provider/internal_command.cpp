#include "provider/internal_command.hpp"

#include "provider/plain/plain_keeper.hpp"

namespace drover::provider {

std::optional<int> run_internal_command(std::span<char*> argv) {
  if (argv.size() != 3) return std::nullopt;
  const std::string_view command = argv[1];
  const MachineFolder machine(argv[2]);
  if (command == keep_plain_command) return Keeper::main(machine, keep_plain_machine);
  return std::nullopt;
}

}  // namespace drover::provider
