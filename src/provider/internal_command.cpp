#include "provider/internal_command.hpp"

#include "provider/local/local_keeper.hpp"
#include "provider/plain/plain_keeper.hpp"

namespace drover::provider {

std::optional<int> run_internal_command(std::span<char*> argv) {
  const std::vector<std::string> words(argv.begin(), argv.end());
  if (words.size() == 3 && words[1] == keep_plain_command) {
    return Keeper::main(MachineFolder(words[2]), keep_plain_machine);
  }
  if (words.size() == 4 && words[1] == keep_local_command) {
    return Keeper::main(MachineFolder(words[3]),
                        [&](Keeper& keeper) { keep_local_machine(keeper, words[2]); });
  }
  return std::nullopt;
}

}  // namespace drover::provider
