#include "cli/commands/commands.hpp"

namespace drover::cli {

CommandSpec pool_command() {
  return {.name = "pool"};
}

}  // namespace drover::cli
