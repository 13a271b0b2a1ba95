#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

Task<void> set_pause(Invocation& call, bool is_paused) {
  std::vector<std::string> names = call.arguments.operands;
  // To the API, no name means the model.
  if (std::erase(names, "") > 0) throw Error(ErrorKind::invalid, "a name cannot be empty");
  if (names.empty()) names.emplace_back();
  Connection model = co_await connect_to_model(call);
  for (const std::string& name : names) {
    co_await model.call(wire::client::pause, {name, is_paused});
    call.console.say("{} {}.", is_paused ? "Paused" : "Resumed", name.empty() ? "the model" : name);
  }
}

}  // namespace

CommandSpec pause_command() {
  return {.name = "pause",
          .operands = {"[APPLICATION|UNIT...]", 0, any_number},
          .summary = "Hold back hooks and healing, while you work by hand",
          .details =
              "With no name, it pauses the whole model. A hook that is running ends first. "
              "Actions, commands and forced removals still run.",
          .examples = {"drover pause db/0"},
          .flags = {model_flag()},
          .run = [](Invocation& call) { return set_pause(call, true); }};
}

CommandSpec resume_command() {
  return {.name = "resume",
          .operands = {"[APPLICATION|UNIT...]", 0, any_number},
          .summary = "Undo pause, or let halted healing or a rollout go on",
          .details =
              "With no name, it resumes the model and its healing. For an application that is not "
              "paused, its rollout goes on to the next batch.",
          .examples = {"drover resume db/0", "drover resume"},
          .flags = {model_flag()},
          .run = [](Invocation& call) { return set_pause(call, false); }};
}

}  // namespace drover::cli
