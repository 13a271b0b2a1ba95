#include "cli/commands/commands.hpp"
#include "cli/input/controller_flags.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/store_choice.hpp"
#include "cli/process/joining.hpp"
#include "cli/process/launch.hpp"

namespace drover::cli {
namespace {

Task<void> run_bootstrap(Invocation& call) {
  const bool is_new = !call.home.access();
  const bool started = co_await ensure_controller(call, default_model);
  call.console.say("The controller {} (process {}, provider {}, home {}).",
                   started ? "has started" : "is running already",
                   call.home.controller_pid().value_or(0), call.home.settings().value().provider,
                   call.home.root().string());
  if (is_new && started && !call.home.has_joined()) {
    call.console.say(
        "It has an empty model '{}'. Next: `drover up BUNDLE` or `drover deploy CHARM`.",
        default_model);
  }
}

}  // namespace

CommandSpec bootstrap_command() {
  return {
      .name = "bootstrap",
      .operands = {.hint_for_more = "drover has no clouds: --provider chooses where machines are"},
      .summary = "Start the controller in the background",
      .details =
          "Its state is in $DROVER_HOME. The first start makes a model named 'default'; a later "
          "one starts the same controller again, with its models and machines.\n"
          "The local provider needs root, so sudo is asked, here only. If the provider cannot work "
          "on this host, the exit status is 3.",
      .examples = {"drover bootstrap", "drover bootstrap --provider plain",
                   "drover bootstrap --store etcd://127.0.0.1:2379/drover",
                   "drover bootstrap --join invitation.json --listen 10.0.0.2:17070"},
      .flags = with_store_flags(
          {provider_flag(), provider_option_flag(), listen_flag(), join_flag(),
           unsupported("--config,--model-default", "use `drover model-config` afterwards"),
           unsupported("--add-model", "use `drover add-model` afterwards"),
           unsupported("--constraints,--bootstrap-constraints,--bootstrap-base,--credential",
                       "the controller is a process on this host, so leave it out")}),
      .run = run_bootstrap};
}

}  // namespace drover::cli
