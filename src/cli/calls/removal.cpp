#include "cli/calls/removal.hpp"

#include "base/sorting.hpp"
#include "cli/input/consent.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/status/lookup.hpp"
#include "cli/status/losses.hpp"

namespace drover::cli {
namespace {

/// A lead that moved to each doomed unit in turn would run hooks on all the others each time.
void put_leaders_last(std::vector<wire::client::Remove>& requests, const wire::ModelStatus& model) {
  std::set<std::string> leading;
  for (const wire::ApplicationStatus& application : model.applications) {
    for (const wire::UnitStatus& unit : application.units) {
      if (unit.is_leader) leading.insert({unit.name, unit.machine});
    }
  }
  sort_stably(requests, [&](const auto& request) { return leading.contains(request.name); });
}

}  // namespace

std::vector<Flag> removal_flags(const std::vector<Flag>& more) {
  std::vector<Flag> flags{
      model_flag(),           no_prompt_flag(),
      force_flag(),           no_wait_flag(),
      destroy_storage_flag(), {.names = "--dry-run", .help = "only show what would go"}};
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

Task<void> remove_operands(Invocation& call, RemovalKind kind) {
  const bool force = is_forced(call.arguments);
  const std::set<std::string, NaturalOrder> names(call.arguments.operands.begin(),
                                                  call.arguments.operands.end());
  Connection model = co_await connect_to_model(call);
  const wire::ModelStatus status = co_await model.status();
  std::vector<std::string> losses;
  std::vector<wire::client::Remove> requests;
  for (const std::string& name : names) {
    losses.push_back(kind.describe(status, name, call.arguments) +
                     storage_loss(status, name, call.arguments.has("destroy-storage")));
    requests.push_back(
        {.name = name, .force = force, .destroys_storage = call.arguments.has("destroy-storage")});
  }
  if (call.arguments.has("dry-run")) {
    for (const std::string& loss : losses) call.console.say("Would remove {}.", loss);
    co_return;
  }
  co_await ask_to_remove(call, losses);

  put_leaders_last(requests, status);
  const auto outcomes = co_await model.call_each(kind.method, requests);
  for (std::size_t index = 0; index < requests.size(); ++index) {
    if (outcomes[index].ok()) {
      call.console.say("Removing {} {}.", kind.noun, requests[index].name);
    } else {
      call.fail(outcomes[index].error());
    }
  }
}

}  // namespace drover::cli
