#include "agent/program.hpp"
#include "modules/serve/server.hpp"
#include "modules/transfer/agent/parts.hpp"
#include "role/manifest.hpp"
#include "role/running/dispatch.hpp"

/// `drover-agent --serve-modules MARK SCRATCH` is a playbook's helper. All else is for a model.
int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  // Under a hook tool's name, the arguments are a charm's.
  if (words.size() == 4 && words[1] == drover::modules::serving_flag &&
      drover::fs::path(words[0]).filename().string().starts_with("drover-agent")) {
    drover::modules::use_agent_parts();
    return drover::modules::serve_as_helper(words[0], words[2], words[3]);
  }
  if (drover::fs::path(words.at(0)).filename() == drover::wire::role_runner)
    return drover::role::dispatch();
  return drover::agent::run_program(words);
}
