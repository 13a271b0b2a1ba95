#include "cli/commands/commands.hpp"

namespace drover::cli {

CommandSpec remote_command() {
  return {.name = "remote"};
}

}  // namespace drover::cli
