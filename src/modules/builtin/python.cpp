// The host's end of the bridge: it runs one of the commands by which Ansible runs a module.

#include "modules/builtin/catalog.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

void run_bridged_command(Context& context) {
  ProgramOutput output = run_program({.argv = {"/bin/sh", "-c", context.args.text("command")},
                                      .input = context.args.text("input")});
  context.result = {{"status", output.status},
                    {"output", std::move(output.out)},
                    {"error", std::move(output.err)}};
}

}  // namespace

Module python_module() {
  return {.spec = {.options = {{.name = "command", .required = true}, {.name = "input"}}},
          .run = run_bridged_command};
}

}  // namespace drover::modules
