#include "simulation/machine.hpp"

#include <gtest/gtest.h>
#include "wire/names.hpp"

namespace drover::simulation {
namespace {

test::SeenHook hook_in(Environment environment) {
  const std::string& name = environment["JUJU_HOOK_NAME"];
  const std::string& relation = environment["JUJU_RELATION_ID"];
  return {relation.empty() ? name : name.substr(name.rfind('-') + 1), relation,
          environment["JUJU_REMOTE_UNIT"]};
}

Task<void> publish_word(agent::Launch& launch, std::string relation, std::string word) {
  co_await launch.tools(
      {.tool = "relation-set", .flags = {{"relation", relation}}, .operands = {"word=" + word}});
}

/// The lead may have moved since the hook asked for it.
Task<void> publish_as_leader(agent::Launch& launch, std::string relation, std::string word) {
  auto outcome =
      co_await async::attempt(launch.tools({.tool = "relation-set",
                                            .flags = {{"relation", relation}, {"app", "true"}},
                                            .operands = {"word=" + word}}));
  if (!outcome.failed_with(ErrorKind::denied)) outcome.value();
}

}  // namespace

Task<int> Machine::run(agent::Launch launch) {
  const test::SeenHook hook = hook_in(launch.environment);
  const std::string what =
      fmt::format("{} {} {} {}", launch.unit, hook.kind, hook.relation, hook.remote_unit);
  stage_.tell(what);
  EXPECT_FALSE(std::exchange(is_in_hook_, true)) << "two hooks at once: " << what;
  Charm& charm = stage_.charms[launch.unit];
  const std::shared_ptr<void> leaving(nullptr, [this, &charm](void*) {
    is_in_hook_ = false;
    charm.is_sure_to_lead = false;
  });

  // An upgrade goes before a hook that must run again, which is still due after it.
  const bool may_cut_in = hook.kind == "upgrade-charm" && charm.unfinished != hook &&
                          (charm.unfinished || agent_ != charm.agent_of_last);
  if (!may_cut_in) {
    EXPECT_TRUE(charm.unfinished.value_or(hook) == hook) << "a hook was passed over for " << what;
    charm.unfinished = hook;
  }
  co_await stage_.clock.sleep(stage_.random.up_to(100ms));
  co_await act(launch, hook, charm);
  if (stage_.has_faults && stage_.random.one_in(25)) {
    // The others must never hear this.
    if (!hook.relation.empty()) co_await publish_word(launch, hook.relation, "from a failed hook");
    stage_.tell(what + " fails");
    co_return 1;
  }
  if (may_cut_in) co_return 0;

  // An agent may die between a hook's end and its record, and then the hook runs once more.
  const bool is_repeat = hook == charm.last && agent_ != charm.agent_of_last;
  if (!is_repeat) EXPECT_EQ(charm.order.take(hook), "") << what;
  charm.unfinished.reset();
  charm.last = hook;
  charm.agent_of_last = agent_;
  co_return 0;
}

Task<bool> Machine::leads(agent::Launch& launch, Charm& charm) {
  if (co_await launch.tools({.tool = "is-leader"}) == false) co_return false;
  for (const auto& [unit, other] : stage_.charms) {
    const bool is_rival = wire::application_of(unit) == wire::application_of(launch.unit);
    EXPECT_FALSE(is_rival && other.is_sure_to_lead) << unit << " leads beside " << launch.unit;
  }
  charm.is_sure_to_lead = true;
  co_return true;
}

Task<void> Machine::act(agent::Launch& launch, test::SeenHook hook, Charm& charm) {
  const bool is_leader = co_await leads(launch, charm);
  if (hook.kind == "config-changed" || hook.kind == "created" || hook.kind == "leader-elected") {
    charm.word =
        from_json<std::string>(co_await launch.tools({.tool = "config-get", .operands = {"word"}}));
    for (const std::string endpoint : {"db", "peers", "logs"}) {
      const Json ids = co_await launch.tools({.tool = "relation-ids", .operands = {endpoint}});
      for (const auto& id : from_json<std::vector<std::string>>(ids)) {
        co_await publish_word(launch, id, charm.word);
        if (is_leader) co_await publish_as_leader(launch, id, charm.word);
      }
    }
  } else if (hook.kind == "start") {
    co_await launch.tools({.tool = "open-port", .operands = {"80"}});
    co_await launch.tools({.tool = "status-set", .operands = {"active"}});
  } else if (hook.kind == "changed") {
    agent::ToolCall get{.tool = "relation-get", .operands = {"word"}};
    if (hook.remote_unit.empty()) get.flags["app"] = "true";
    const Json word = co_await launch.tools(get);
    EXPECT_FALSE(word == "from a failed hook") << launch.unit;
    charm.heard[{hook.relation, hook.remote_unit}] =
        from_json<std::optional<std::string>>(word).value_or("");
  }
  co_await stage_.clock.sleep(stage_.random.up_to(20ms));
}

}  // namespace drover::simulation
