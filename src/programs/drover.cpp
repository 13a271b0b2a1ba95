#include <unistd.h>

#include "cli/cli.hpp"
#include "provider/internal_command.hpp"
#include "remote/ssh.hpp"

int main(int argc, char** argv) {
  if (const auto status = drover::provider::run_internal_command({argv, argv + argc})) {
    return *status;
  }
  if (const auto status = drover::remote::answer_as_askpass({argv, argv + argc})) return *status;
  return drover::cli::run({argv + 1, argv + argc},
                          {.input = STDIN_FILENO, .output = STDOUT_FILENO, .error = STDERR_FILENO},
                          drover::fs::path(argv[0]).filename());
}
