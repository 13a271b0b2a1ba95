#include "cli/calls/connection.hpp"
#include "cli/calls/waiting.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/consent.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/status/lookup.hpp"
#include "cli/status/losses.hpp"

namespace drover::cli {
namespace {

struct Destruction {
  Invocation& call;
  std::string model;
  bool force;
  Deadline deadline;
  bool has_begun = false;
};

/// Throws if the removal is stuck or late. The model's connection just closes when it goes.
Task<void> oversee_destruction(Destruction& destruction, Feed progress) {
  Invocation& call = destruction.call;
  auto verdict = co_await async::attempt(await_verdict(call, progress, destruction.deadline));
  if (verdict.ok()) {
    check_settled(verdict.value(), destruction.force
                                       ? "the removal goes on"
                                       : "the removal goes on; with --force it waits for no hook");
  }
  const std::optional<Duration> left = destruction.deadline.left();
  co_await (left ? call.clock.sleep(*left) : async::forever());
  throw Error(ErrorKind::timed_out, "timed out before model '{}' was gone", destruction.model)
      .with_hint("the removal goes on");
}

Task<void> await_destruction(Connection& controller, std::string model) {
  co_await controller.call(wire::controller::await_removal, model);
}

Task<void> destroy_and_wait(Destruction& destruction) {
  Connection controller = co_await connect_to_owner(destruction.call, destruction.model);
  Connection model = co_await connect_to_model(destruction.call, destruction.model);
  const Feed progress = co_await watch_progress(model);
  destruction.has_begun = true;
  co_await controller.call(wire::controller::destroy_model,
                           {.name = destruction.model,
                            .force = destruction.force,
                            .destroys_storage = destruction.call.arguments.has("destroy-storage")});
  co_await async::race(await_destruction(controller, destruction.model),
                       oversee_destruction(destruction, progress));
}

Task<void> ask_to_destroy(Invocation& call, std::string name) {
  Connection model = co_await connect_to_model(call, name);
  std::vector<std::string> losses = contents_to_lose(co_await model.status());
  losses.insert(losses.begin(), "model " + name);
  co_await ask_to_remove(call, losses);
}

Task<void> run_destroy_model(Invocation& call) {
  const std::string name = model_name_in(call.arguments.operands[0]);
  const bool force = is_forced(call.arguments);
  call.arguments.duration("timeout");  // Checked before the question, and counted from its answer.
  co_await ask_to_destroy(call, name);

  Destruction destruction{call, name, force, Deadline(call)};
  auto outcome = co_await async::attempt(
      despite_restarts(call, [&] { return destroy_and_wait(destruction); }));
  const bool went_meanwhile = destruction.has_begun && outcome.failed_with(ErrorKind::not_found);
  if (!went_meanwhile) outcome.value();
  forget_model(call.home, name);
  call.console.say("Model '{}' is gone.", name);
}

}  // namespace

CommandSpec destroy_model_command() {
  return {.name = "destroy-model",
          .operands = {"MODEL", 1, 1},
          .summary = "Remove a model with all that is in it",
          .details =
              "It returns when the model is gone, and fails if a hook keeps failing. A protected "
              "application refuses it.",
          .examples = {"drover destroy-model staging", "drover destroy-model staging --force -y"},
          .flags = {no_prompt_flag(), force_flag(), no_wait_flag(), timeout_flag(),
                    destroy_storage_flag(),
                    unsupported("--release-storage",
                                "storage is a folder on a machine, and cannot outlive its model: "
                                "copy it off first")},
          .run = run_destroy_model};
}

}  // namespace drover::cli
