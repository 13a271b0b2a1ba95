// The hook tools that a role's charm needs beyond Juju's.

#include <algorithm>

#include "agent/tools/tool.hpp"
#include "base/digest.hpp"
#include "wire/roles.hpp"

namespace drover::agent {
namespace {

/// Each of a burst of hooks has the same one, since the uniter had heard of all before the first.
std::string stamp_of(const RemoteState& remote) {
  JsonArray members;
  for (const auto& [relation, units] : remote.members) members.push_back(to_json(units.now));
  return sha256(dump_json(JsonArray{Json(remote.config_hash), Json(remote.charm_version()),
                                    to_json(remote.view.leadership), to_json(remote.view.relations),
                                    std::move(members)}));
}

Task<Json> outlook_get(HookContext& context, const ToolCall& call) {
  const std::string stamp = stamp_of(context.remote());
  JsonObject answer{{"stamp", stamp}};
  if (call.flags.contains("since") && call.flags.at("since") == stamp) co_return answer;

  wire::uniter::Outlook outlook = co_await context.ask(wire::uniter::outlook);
  if (outlook.charm_id != context.remote().view.charm_id) co_return answer;  // A refresh follows.

  // The other tools take only the relations that the charm has been told of.
  const std::vector<RelationName> known = context.relations();
  std::erase_if(outlook.relations, [&](const wire::uniter::Acquaintance& acquaintance) {
    return std::ranges::count(known, acquaintance.relation, &RelationName::id) == 0;
  });
  answer["outlook"] = to_json(outlook);
  co_return answer;
}

Task<Json> turn_take(HookContext& context, const ToolCall& /*call*/) {
  if (!context.hook()) throw Error(ErrorKind::refused, "turn-take works only in a hook");
  context.wants_turn = true;
  co_await context.ask(wire::uniter::take_turn);
  co_return Json();
}

Task<Json> task_report(HookContext& context, const ToolCall& call) {
  constexpr std::size_t most_bytes = std::size_t{256} * 1024;
  const std::string& text = call.operands.at(0);
  if (text.size() > most_bytes) {
    throw Error(ErrorKind::limit, "a hook's tasks may take at most {} KB", most_bytes / 1024);
  }
  context.tasks = decode<std::vector<wire::TaskRun>>(text);
  co_return Json();
}

}  // namespace

std::vector<Tool> role_tools() {
  return {
      {.name = "outlook-get",
       .summary = "Print this unit's config, relations and leader as they are now",
       .flags = {{"since", "", "STAMP", "only the stamp, if it is still this one"}},
       .prints = true,
       .run = outlook_get},
      {.name = "turn-take",
       .summary = "Wait to be among the few units that may disturb their service in this hook",
       .run = turn_take},
      {.name = "task-report",
       .operands = "JSON",
       .summary = "Give the list of tasks that this hook ran, for its history",
       .fewest_operands = 1,
       .most_operands = 1,
       .run = task_report},
  };
}

}  // namespace drover::agent
