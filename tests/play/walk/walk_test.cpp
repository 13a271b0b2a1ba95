#include "play/walk/walk.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>

#include "play/strategy/plan.hpp"
#include "playbook/layers.hpp"

namespace drover::play {
namespace {

using playbook::Block;
using playbook::Steps;
using Trail = std::vector<std::string>;

SharedTask task_called(const std::string& action) {
  auto task = std::make_shared<playbook::TaskSpec>();
  task->action = action;
  return task;
}

SharedBlock shared(Block block) {
  return std::make_shared<const Block>(std::move(block));
}

/// Tasks whose action begins with "!" fail.
Trail walk_through(Walk& walk, bool* has_failed = nullptr) {
  Trail trail;
  while (const SharedTask task = walk.next()) {
    walk.begin();
    trail.push_back(task->action);
    if (!task->action.starts_with('!')) {
      walk.advance();
    } else if (!walk.fail() && has_failed != nullptr) {
      *has_failed = true;
    }
  }
  return trail;
}

Steps any_steps(int depth, int& serial) {
  Steps steps;
  for (int left = *rc::gen::resize(100, rc::gen::inRange(0, 4)); left > 0; --left) {
    const int kind = *rc::gen::resize(100, rc::gen::inRange(0, 6));
    if (kind >= 4 && depth > 0) {
      steps.emplace_back(shared({.body = any_steps(depth - 1, serial),
                                 .rescue = any_steps(depth - 1, serial),
                                 .always = any_steps(depth - 1, serial)}));
    } else {
      steps.emplace_back(task_called(fmt::format("{}{}", kind == 0 ? "!" : "", ++serial)));
    }
  }
  return steps;
}

/// What blocks mean, said directly: try, catch and finally.
bool succeeds(const Steps& steps, Trail& trail) {
  return std::ranges::all_of(steps, [&](const playbook::Step& step) {
    if (const auto* task = std::get_if<SharedTask>(&step)) {
      trail.push_back((*task)->action);
      return !trail.back().starts_with('!');
    }
    const Block& block = *std::get<SharedBlock>(step);
    const bool is_well =
        succeeds(block.body, trail) || (!block.rescue.empty() && succeeds(block.rescue, trail));
    return succeeds(block.always, trail) && is_well;
  });
}

TEST(Walk, TreatsBlocksAsTryCatchAndFinally) {
  EXPECT_TRUE(rc::check([] {
    int serial = 0;
    const SharedBlock play = shared({.body = any_steps(3, serial)});
    Trail expected;
    const bool is_well = succeeds(play->body, expected);
    Walk walk(play);
    bool has_failed = false;
    RC_ASSERT(walk_through(walk, &has_failed) == expected);
    RC_ASSERT(has_failed != is_well);
  }));
}

TEST(Walk, AHostThatOnlyLookedAheadIsFailedWhereItWas) {
  Walk walk(
      shared({.body = {shared({.body = {task_called("one")}, .rescue = {task_called("saved")}}),
                       shared({.body = {task_called("two")}, .always = {task_called("end")}})}}));
  walk.begin();
  walk.advance();
  EXPECT_EQ(walk.next()->action, "two");
  EXPECT_TRUE(walk.fail());
  EXPECT_EQ(walk_through(walk), (Trail{"saved", "two", "end"}));
}

TEST(Walk, AFlushPassesTheHandlersOnceInTheirOrder) {
  const SharedTask first = task_called("first");
  const SharedTask second = task_called("second");
  const SharedTask third = task_called("third");
  Walk walk(shared({.body = {task_called("flush"), task_called("after")}}));
  walk.notify(*third);
  walk.notify(*second);
  EXPECT_FALSE(walk.notify(*second));
  walk.begin();
  walk.flush(shared({.body = {first, second, third}}));

  EXPECT_EQ(walk.next(), second);
  walk.begin();
  walk.notify(*first);
  walk.advance();
  EXPECT_EQ(walk_through(walk), (Trail{"third", "after"}));
}

TEST(Walk, AHostInsideAnIncludeComesBeforeOneThatSkippedIt) {
  const SharedBlock play = shared({.body = {task_called("include"), task_called("after")}});
  const SharedBlock file = shared({.body = {task_called("inside")}});
  Walk early(play);
  Walk late(play);
  Walk skipping(play);
  for (Walk* walk : {&early, &late, &skipping}) walk->begin();
  early.enter({{.rank = 0, .block = file}});
  late.enter({{.rank = 1, .block = file}});
  skipping.advance();
  EXPECT_TRUE(early.compare(late) < 0);
  EXPECT_TRUE(late.compare(skipping) < 0);
}

TEST(Serial, BatchesHoldEachHostOnceInOrder) {
  EXPECT_TRUE(rc::check([] {
    HostNames hosts(*rc::gen::inRange<std::size_t>(0, 40));
    for (std::size_t index = 0; index < hosts.size(); ++index) hosts[index] = std::to_string(index);
    const data::List serial{*rc::gen::inRange(-1, 9),
                            fmt::format("{}%", *rc::gen::inRange(0, 120))};
    HostNames again;
    for (const HostNames& batch : split_into_batches(hosts, serial)) {
      RC_ASSERT(!batch.empty());
      again.insert(again.end(), batch.begin(), batch.end());
    }
    RC_ASSERT(again == hosts);
  }));
  EXPECT_EQ(split_into_batches({"a", "b", "c", "d", "e", "f"}, data::List{1, "40%"}),
            (std::vector<HostNames>{{"a"}, {"b", "c"}, {"d", "e"}, {"f"}}));
}

TEST(Precedence, TheHighestLayerThatHasAVariableWinsOrMergesOverTheRest) {
  EXPECT_TRUE(rc::check([](bool merges) {
    // Called in the documented order, lowest first.
    std::optional<int> highest;
    int rank = 0;
    std::size_t holders = 0;
    const auto layer = [&]() -> data::Value {
      ++rank;
      if (*rc::gen::resize(100, rc::gen::inRange(0, 5)) != 0) return data::Dict{};
      highest = rank;
      ++holders;
      return data::Dict{{"x", data::Dict{{"rank", rank}, {rank, true}}}};
    };
    playbook::Play play;
    playbook::RoleUse role;
    const auto block = std::make_shared<playbook::Scope>();
    const auto include = std::make_shared<playbook::Scope>();
    playbook::Scope task;
    include->outer = block;
    include->has_parameters = true;
    task.outer = include;

    play.role_defaults = layer();
    role.defaults = layer();
    const data::List inventory{layer(), layer()};
    const data::List facts{layer()};
    play.variables = layer();
    const data::List files{layer()};
    play.role_variables = layer();
    role.variables = layer();
    block->variables = layer();
    task.variables = layer();
    const data::List remembered{layer(), layer()};
    role.parameters = layer();
    include->variables = layer();
    const data::List extra{layer()};

    const playbook::Layers layers({.play = &play,
                                   .scope = &task,
                                   .role = &role,
                                   .inventory = inventory,
                                   .facts = facts,
                                   .play_files = files,
                                   .remembered = remembered,
                                   .overrides = extra},
                                  merges);
    const auto found = layers.find("x");
    RC_ASSERT(found.has_value() == highest.has_value());
    if (!found) return;
    RC_ASSERT(found->find("rank")->as_int() == *highest);
    RC_ASSERT(found->as_dict().size() == 1 + (merges ? holders : 1));
  }));
}

}  // namespace
}  // namespace drover::play
