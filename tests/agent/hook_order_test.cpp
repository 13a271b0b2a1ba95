// The resolver keeps its promises whatever happens.

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "agent/unit_rig.hpp"

namespace drover::agent {
namespace {

using wire::Life;

int choice_below(int bound) {
  return *rc::gen::resize(100, rc::gen::inRange(0, bound));
}

void change_relations(Rig& rig) {
  const int relation = *rc::gen::inRange(0, 3);
  const std::string unit = fmt::format("pg/{}", *rc::gen::inRange(0, 4));
  const bool exists = rig.view().relations.contains(relation);
  const bool may_end = exists && rig.view().relations[relation].endpoint.role != wire::Role::peer;
  const int choice = choice_below(60);
  if (choice < 4 && rig.view().next_relation < 3) {
    rig.relate(choice == 0 ? wire::Role::peer : wire::Role::requirer);
  } else if (choice < 40) {
    rig.touch(relation, unit);
  } else if (choice < 52) {
    rig.leave(relation, unit);
  } else if (choice < 58 && exists) {
    ++rig.view().relations[relation].application_version;
  } else if (choice == 58 && may_end) {
    rig.view().relations[relation].life = Life::dying;
  } else if (choice == 59 && may_end) {
    rig.view().relations.erase(relation);
  }
}

void change_unit(Rig& rig) {
  wire::uniter::UnitView& view = rig.view();
  if (view.life == Life::dead) return;
  const int choice = choice_below(20);
  if (choice < 4) {
    rig.configure(choice);
  } else if (choice < 7) {
    ++view.generation;
  } else if (choice < 10) {
    rig.elect(choice == 7);
  } else if (choice < 13) {
    if (view.life == Life::alive) rig.add_storage();
  } else if (choice < 15 && !view.storage.empty()) {
    view.storage.begin()->second.is_detaching = true;
  } else if (choice < 17) {
    view.secret_events = {{.id = "s", .revision = choice_below(3)}};
  } else if (choice < 19) {
    rig.remote().status_is_due = true;
  } else {
    view.life = Life::dying;
  }
}

void take_a_turn(Rig& rig) {
  const int choice = choice_below(24);
  rig.remote().retry_is_due = choice % 2 == 0;
  if (choice < 5) return change_relations(rig);
  if (choice < 7) return change_unit(rig);
  if (choice < 10) return rig.read();
  if (choice == 10) return rig.restart();
  if (choice == 11) {
    rig.step(Rig::Fate::fails);
  } else {
    rig.step(choice == 12 ? Rig::Fate::crashes : Rig::Fate::succeeds);
  }
}

void check_nothing_is_owed(Rig& rig, const test::HookOrder& order) {
  const LocalState& local = rig.local();
  const wire::uniter::UnitView& view = rig.view();
  std::size_t living = 0;
  for (const auto& [id, relation] : view.relations) {
    RC_ASSERT(relation.in_scope == (relation.life == Life::alive));
    if (!relation.in_scope) continue;
    ++living;
    RC_ASSERT(local.relations.at(id).members == rig.members(id));
    RC_ASSERT(local.relations.at(id).application_version == relation.application_version);
  }
  RC_ASSERT(order.is_started());
  RC_ASSERT(order.members().size() == living);
  RC_ASSERT(local.charm_version == rig.remote().charm_version());
  RC_ASSERT(local.config_hash == rig.remote().config_hash);
  if (view.leadership.is_leader) {
    RC_ASSERT(local.leader_term == view.leadership.term);
  } else {
    RC_ASSERT(local.leader_version == view.leadership.version);
  }
  RC_ASSERT(std::ranges::equal(local.storage, keys_of(view.storage)));
  RC_ASSERT(local.secret_events.size() == view.secret_events.size());
}

TEST(HookOrder, IsKeptForAnyChangesReadsFailuresAndRestarts) {
  EXPECT_TRUE(rc::check([] {
    Rig rig;
    rig.relate();
    for (int turns = *rc::gen::inRange(0, 200); turns > 0; --turns) take_a_turn(rig);
    rig.remote().retry_is_due = true;
    rig.settle();

    test::HookOrder order;
    for (const test::SeenHook& hook : rig.succeeded()) RC_ASSERT(order.take(hook) == "");
    RC_ASSERT(!order.owes_changed());
    if (rig.view().life == Life::alive) return check_nothing_is_owed(rig, order);

    RC_ASSERT(rig.view().life == Life::dead);
    RC_ASSERT(order.is_removed() ||
              std::ranges::count(rig.succeeded(), "install", &test::SeenHook::kind) == 0);
    RC_ASSERT(rig.local().storage.empty());
    RC_ASSERT(rig.view().storage.empty());
  }));
}

}  // namespace
}  // namespace drover::agent
