#include <unistd.h>

#include "cli/cli.hpp"
#include "provider/internal_command.hpp"

int main(int argc, char** argv) {
  if (const auto status = drover::provider::run_internal_command({argv, argv + argc})) {
    return *status;
  }
  return drover::cli::run({argv + 1, argv + argc},
                          {.input = STDIN_FILENO, .output = STDOUT_FILENO, .error = STDERR_FILENO});
}
