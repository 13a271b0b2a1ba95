#include <algorithm>

#include "cli/calls/waiting.hpp"
#include "cli/commands/commands.hpp"
#include "cli/deploying/apply.hpp"
#include "cli/deploying/bundle_choice.hpp"
#include "cli/deploying/role_choice.hpp"
#include "cli/input/consent.hpp"
#include "cli/input/controller_flags.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/plan/text.hpp"
#include "cli/pool/choice.hpp"
#include "cli/process/launch.hpp"
#include "cli/status/text.hpp"

namespace drover::cli {
namespace {

/// One run of `up`, which may take several connections.
class BringUp {
 public:
  BringUp(Invocation& call, charm::Bundle bundle, std::string model)
      : call_(call), bundle_(std::move(bundle)), model_(std::move(model)), deadline_(call) {}

  Task<void> preview() {
    wire::ModelStatus status{.name = model_};
    if (call_.home.access() || pass_in(call_.home)) {
      auto connection = co_await async::attempt(connect_to_model(call_, model_));
      if (!connection.failed_with(ErrorKind::not_found)) {
        status = co_await connection.value().status();
      }
    }
    co_await show_plan(status);
    call_.console.say("This was a dry run, so nothing was changed.");
  }

  Task<void> converge() {
    if (co_await ensure_model(call_, model_)) call_.console.say("Added model '{}'.", model_);
    Connection model = co_await connect_to_model(call_, model_);
    const Feed progress = co_await watch_progress(model);
    co_await apply_difference(model);
    check_settled(co_await await_verdict(call_, progress, deadline_),
                  "`drover status` and `drover debug-log` tell more; `drover wait` waits on");
    call_.console.print(settled_summary(co_await model.status()));
  }

 private:
  Task<Plan> show_plan(const wire::ModelStatus& status) const {
    const std::optional<provider::PoolHosts> pool = co_await pool_of(call_);
    Plan plan = make_plan(bundle_, status, call_.arguments.has("prune"), pool);
    call_.console.print(plan_text(plan, status, call_.console.output_has_colour()));
    co_return plan;
  }

  /// Another `up` may get to a step first. Each such step is one fewer in the next plan.
  Task<void> apply_difference(Connection& model) {
    for (std::size_t additions_before = any_number;;) {
      const wire::ModelStatus status = co_await model.status();
      const Plan plan = co_await show_plan(status);
      co_await agree_to(surplus_phrases(plan.remove, status));
      switch_if_due();
      auto outcome = co_await async::attempt(apply_plan(model, bundle_, plan));
      const std::size_t additions = plan.deploy.size() + plan.relate.size();
      if (!outcome.failed_with(ErrorKind::already_exists) || additions >= additions_before) {
        outcome.value();
        co_return;
      }
      additions_before = additions;
      call_.console.remark("Another command changed the model meanwhile.");
    }
  }

  /// After a lost connection, the user is asked again only if there is more to lose.
  Task<void> agree_to(std::vector<std::string> losses) {
    const auto is_agreed = [this](const std::string& loss) { return agreed_.contains(loss); };
    if (std::ranges::all_of(losses, is_agreed)) co_return;
    co_await ask_to_remove(call_, losses);
    agreed_.insert(losses.begin(), losses.end());
  }

  void switch_if_due() {
    const bool chosen_by_bundle = bundle_.model && !call_.arguments.has("model");
    const std::optional<std::string> current = current_model(call_.home);
    if (current && (!chosen_by_bundle || current == model_)) return;
    switch_to(call_, model_);
    if (current) call_.console.say("Switched to model '{}'.", model_);
  }

  Invocation& call_;
  charm::Bundle bundle_;
  std::string model_;
  Deadline deadline_;
  std::set<std::string> agreed_;
};

std::string model_for(const Invocation& call, const charm::Bundle& bundle) {
  if (call.arguments.has("model")) return chosen_model(call);
  return bundle.model ? *bundle.model : current_model(call.home).value_or(default_model);
}

bool has_controller_flags(const Arguments& arguments) {
  return arguments.has("provider") || arguments.has("provider-option");
}

Task<void> run_up(Invocation& call) {
  charm::Bundle bundle = co_await bundle_given_to(call);
  std::string model = model_for(call, bundle);
  BringUp bring_up(call, std::move(bundle), std::move(model));
  // With a pass, only flags for a new controller lead there, and are refused.
  const bool has_own_controller = !pass_in(call.home) || has_controller_flags(call.arguments);
  if (call.arguments.has("dry-run")) {
    if (has_own_controller) check_chosen_settings(call);
    co_return co_await bring_up.preview();
  }
  if (has_own_controller && co_await ensure_controller(call, std::nullopt)) {
    call.console.say("Started the controller, with the {} provider.",
                     call.home.settings().value().provider);
  }
  co_await despite_restarts(call, [&] { return bring_up.converge(); });
}

}  // namespace

CommandSpec up_command() {
  return {
      .name = "up",
      .operands = {"BUNDLE", 1, 1},
      .summary = "Make a model match a bundle, and wait until it is settled",
      .details =
          "BUNDLE is a bundle's file, or a folder with bundle.yaml. drover checks it and its "
          "roles, starts a controller if none runs, shows what differs, applies that, and prints "
          "where the exposed units answer. A second run changes nothing.\n"
          "The model is the one that --model names, else the bundle's, else the current one; it "
          "is made if it is missing. For the applications that the bundle names, the bundle is "
          "the whole truth: an option that it lacks is reset. Nothing is removed without --prune.\n"
          "A role's vaults are opened here, and their password stays here.",
      .examples = {"drover up examples/shop", "drover up bundle.yaml --prune --dry-run"},
      .flags = with_vault_flags(
          {model_flag(),
           provider_flag(),
           provider_option_flag(),
           {.names = "--dry-run",
            .help = "only show what differs, and which of a pool's hosts it takes"},
           {.names = "--prune",
            .help = "remove the applications, units and relations that the bundle lacks"},
           no_prompt_flag(),
           timeout_flag(),
           overlay_flag(),
           trust_flag(),
           unsupported("--map-machines",
                       "a bundle's machines are its own; `drover add-unit --to` takes others")}),
      .run = run_up};
}

}  // namespace drover::cli
