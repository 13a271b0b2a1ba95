#include "role/running/action.hpp"

#include <unistd.h>

#include "data/formats.hpp"
#include "data/python.hpp"
#include "role/running/engine.hpp"
#include "role/running/python.hpp"
#include "role/running/tools.hpp"

namespace drover::role {
namespace {

/// A result's key has only lower-case letters, digits and hyphens.
std::string as_result_key(const std::string& name) {
  std::string key = to_lower(name);
  std::ranges::replace(key, '_', '-');
  return key;
}

void give_results(const data::Dict& stats) {
  wire::Bag results;
  for (const auto& [name, value] : stats) {
    results[as_result_key(data::to_str(name))] =
        valid_utf8(value.is_string() ? value.as_string() : data::write_json(value));
  }
  if (!results.empty()) agent::call_agent({.tool = "action-set", .settings = results});
}

void print_action_tasks(const Transcript& transcript) {
  for (const wire::TaskRun& task : transcript.tasks) {
    write_all(STDOUT_FILENO,
              fmt::format("{}: {}\n{}", name_of(task.ending), task.name, task.output));
  }
}

}  // namespace

Task<void> run_action(const Installed& charm, std::string name) {
  if (!charm.manifest.actions.contains(name))
    throw Error(ErrorKind::not_found, "the role has no action '{}'", name);
  const JsonObject answer = agent::call_agent({.tool = "outlook-get"}).as_object();
  if (!answer.contains("outlook")) {
    throw Error(ErrorKind::refused, "the role is being refreshed")
        .with_hint("run the action again");
  }
  const Situation situation(charm, from_json<wire::uniter::Outlook>(answer.at("outlook")));
  if (situation.missing_secret) throw Error(*situation.missing_secret);

  prepare_bridge(charm);
  // The operator chose these units, so their handlers wait for no turn.
  play::Residence residence{
      .variables = data::read_json(dump_json(agent::call_agent({.tool = "action-get"}))).as_dict(),
      .before_handler = [] { return async::yield(); }};
  const Transcript transcript =
      co_await run_here(situation, charm.manifest.actions.at(name), residence);
  print_action_tasks(transcript);
  give_results(transcript.stats);
  if (const std::optional<Mishap>& mishap = transcript.mishap)
    agent::call_agent({.tool = "action-fail", .operands = {mishap->place + ": " + mishap->reason}});
}

}  // namespace drover::role
