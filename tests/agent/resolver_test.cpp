#include "agent/hooks/resolver.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "agent/uniter/journal.hpp"
#include "support/hook_order.hpp"
#include "support/memory_disk.hpp"

namespace drover::agent {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using wire::Life;

/// One unit, with a journal and the resolver, and a model that answers at once. What changes in
/// the model reaches the unit only when it reads.
class Rig {
 public:
  Rig() { read(); }

  int relate(wire::Role role = wire::Role::requirer) {
    const int id = view_.next_relation++;
    view_.relations[id] = {
        .endpoint = {.name = role == wire::Role::peer ? "peers" : "db", .role = role},
        .remote_application = "pg"};
    return id;
  }
  void touch(int relation, const std::string& unit) { ++members_[relation][unit]; }
  void leave(int relation, const std::string& unit) { members_[relation].erase(unit); }
  void configure(int value) { config_["value"] = value; }
  wire::uniter::UnitView& view() { return view_; }
  RemoteState& remote() { return remote_; }
  const LocalState& local() const { return journal_->state(); }
  const Versions& members(int relation) { return members_[relation]; }

  void read() {
    remote_.view = view_;
    remote_.config = config_;
    remote_.hash_config();
    std::erase_if(remote_.members, [&](const auto& entry) {
      return !view_.relations.contains(entry.first) ||
             !remote_.is_live(view_.relations[entry.first]);
    });
    for (const auto& [id, relation] : view_.relations) {
      if (!remote_.is_live(relation)) continue;
      remote_.take_members(id, {.changed = {members_[id].begin(), members_[id].end()}}, true);
    }
  }

  void restart() {
    journal_.emplace(disk_, "web/0");
    remote_ = {};
    read();
  }

  enum class Fate { succeeds, fails, crashes };

  /// Does one operation. Returns false if there is none.
  bool step(Fate fate = Fate::succeeds) {
    const std::optional<Operation> operation = next_operation(local(), remote_);
    if (!operation || view_.life == Life::dead) return false;
    if (const Hook* hook = std::get_if<Hook>(&*operation)) {
      run(*hook, fate);
      return true;
    }
    if (const Step* written = std::get_if<Step>(&*operation)) {
      journal_->record(*written);
      view_.resolution = wire::Resolution::none;
    } else if (const auto* entry = std::get_if<EnterScope>(&*operation)) {
      set_scope(entry->relation, true);
    } else if (const auto* exit = std::get_if<LeaveScope>(&*operation)) {
      set_scope(exit->relation, false);
    } else if (std::holds_alternative<ReportTerminated>(*operation)) {
      view_.workload.current = "terminated";
    } else {
      view_.life = Life::dead;
    }
    read();
    return true;
  }

  /// Reads, runs until nothing is left, and gives the hooks that ran since the last call.
  std::vector<std::string> settle() {
    read();
    while (step()) {
    }
    return std::exchange(names_, {});
  }

  const std::vector<test::SeenHook>& succeeded() const { return succeeded_; }

 private:
  void set_scope(int id, bool in_scope) {
    const auto found = view_.relations.find(id);
    if (found == view_.relations.end()) return;
    if (in_scope && (view_.life != Life::alive || found->second.life != Life::alive)) return;
    found->second.in_scope = in_scope;
  }

  void run(const Hook& hook, Fate fate) {
    if (!hook.reaches_charm()) return journal_->record({.kind = StepKind::finish, .hook = hook});
    names_.push_back(trim(hook.name() + " " + hook.remote_unit));
    journal_->record({.kind = StepKind::begin, .hook = hook});
    if (fate == Fate::crashes) return restart();
    if (fate == Fate::fails) return journal_->record({.kind = StepKind::fail});
    journal_->record({.kind = StepKind::finish, .hook = hook});
    succeeded_.push_back({hook.relation ? split(hook.name(), '-').back() : hook.name(),
                          hook.relation ? hook.relation->label() : "", hook.remote_unit});
  }

  wire::uniter::UnitView view_;
  JsonObject config_;
  std::map<int, Versions> members_;
  test::MemoryDisk disk_;
  std::optional<Journal> journal_{std::in_place, disk_, "web/0"};
  RemoteState remote_;
  std::vector<std::string> names_;
  std::vector<test::SeenHook> succeeded_;
};

TEST(Resolver, StartsUpInTheContractsOrder) {
  Rig rig;
  const int db = rig.relate();
  rig.touch(db, "pg/10");
  rig.touch(db, "pg/2");
  EXPECT_THAT(rig.settle(), ElementsAre("install", "db-relation-created", "config-changed", "start",
                                        "db-relation-joined pg/2", "db-relation-changed pg/2",
                                        "db-relation-joined pg/10", "db-relation-changed pg/10"));
}

TEST(Resolver, MergesChangesAndPassesOverAUnitThatCameAndWent) {
  Rig rig;
  const int db = rig.relate();
  rig.touch(db, "pg/0");
  rig.settle();
  for (int time = 0; time < 3; ++time) {
    rig.touch(db, "pg/0");
    rig.configure(time);
  }
  rig.touch(db, "pg/1");
  rig.leave(db, "pg/1");
  EXPECT_THAT(rig.settle(), ElementsAre("config-changed", "db-relation-changed pg/0"));
}

TEST(Resolver, AfterARestartRunsOwedThenDepartedThenMissedThenTheRest) {
  Rig rig;
  const int db = rig.relate();
  rig.touch(db, "pg/1");
  rig.touch(db, "pg/2");
  rig.settle();
  rig.touch(db, "pg/3");
  rig.read();
  rig.step();

  rig.touch(db, "pg/0");
  rig.touch(db, "pg/1");
  rig.leave(db, "pg/2");
  rig.restart();
  EXPECT_THAT(rig.settle(), ElementsAre("db-relation-joined pg/3", "db-relation-changed pg/3",
                                        "db-relation-departed pg/2", "db-relation-changed pg/1",
                                        "db-relation-joined pg/0", "db-relation-changed pg/0"));
}

TEST(Resolver, TearsDownAndDiesOnlyAfterItsSubordinates) {
  Rig rig;
  rig.touch(rig.relate(), "pg/0");
  rig.touch(rig.relate(wire::Role::peer), "web/1");
  rig.settle();
  rig.view().life = Life::dying;
  rig.view().has_subordinates = true;
  EXPECT_THAT(rig.settle(),
              ElementsAre("db-relation-departed pg/0", "peers-relation-departed web/1",
                          "db-relation-broken", "stop", "remove"));
  EXPECT_EQ(rig.view().workload.current, "terminated");
  EXPECT_EQ(rig.view().life, Life::dying);

  rig.view().has_subordinates = false;
  EXPECT_THAT(rig.settle(), IsEmpty());
  EXPECT_EQ(rig.view().life, Life::dead);
}

TEST(Resolver, HoldsAFailedHookUntilThereIsAReasonToRetry) {
  Rig rig;
  rig.step(Rig::Fate::fails);
  rig.view().life = Life::dying;
  EXPECT_THAT(rig.settle(), ElementsAre("install"));

  rig.remote().model_config["automatically-retry-hooks"] = false;
  rig.remote().retry_is_due = true;
  rig.configure(1);
  EXPECT_THAT(rig.settle(), IsEmpty());

  rig.view().resolution = wire::Resolution::retry;
  EXPECT_THAT(rig.settle(), ElementsAre("install", "remove"));
}

TEST(Resolver, RetriesAtOnceWithANewConfigAndSkipsWhenToldTo) {
  Rig rig;
  rig.step(Rig::Fate::fails);
  rig.configure(1);
  rig.read();
  EXPECT_TRUE(rig.step(Rig::Fate::fails));
  EXPECT_EQ(rig.local().failure().value().attempts, 2);

  rig.view().resolution = wire::Resolution::skip;
  EXPECT_THAT(rig.settle(), ElementsAre("install", "install", "config-changed", "start"));
}

TEST(Resolver, EndsARemovedRelationButNotOneThatARewoundStoreNeverHad) {
  Rig rig;
  const int db = rig.relate();
  rig.touch(db, "pg/0");
  rig.settle();
  rig.view().relations.erase(db);
  rig.view().next_relation = db;
  EXPECT_THAT(rig.settle(), IsEmpty());

  rig.view().next_relation = db + 1;
  EXPECT_THAT(rig.settle(), ElementsAre("db-relation-departed pg/0", "db-relation-broken"));
}

void change_at_random(Rig& rig) {
  const int relation = *rc::gen::inRange(0, 3);
  const std::string unit = fmt::format("pg/{}", *rc::gen::inRange(0, 4));
  const bool exists = rig.view().relations.contains(relation);
  const bool may_end = exists && rig.view().relations[relation].endpoint.role != wire::Role::peer;
  const int choice = *rc::gen::resize(100, rc::gen::inRange(0, 60));
  if (choice < 4 && rig.view().next_relation < 3) {
    rig.relate(choice == 0 ? wire::Role::peer : wire::Role::requirer);
  } else if (choice < 40) {
    rig.touch(relation, unit);
  } else if (choice < 52) {
    rig.leave(relation, unit);
  } else if (choice < 57) {
    rig.configure(choice);
  } else if (choice == 57 && may_end) {
    rig.view().relations[relation].life = Life::dying;
  } else if (choice == 58 && may_end) {
    rig.view().relations.erase(relation);
  } else if (choice == 59 && rig.view().life == Life::alive) {
    rig.view().life = Life::dying;
  }
}

TEST(Resolver, KeepsTheHookOrderForAnyChangesReadsFailuresAndRestarts) {
  EXPECT_TRUE(rc::check([] {
    Rig rig;
    rig.relate();
    for (int turns = *rc::gen::inRange(0, 200); turns > 0; --turns) {
      const int choice = *rc::gen::resize(100, rc::gen::inRange(0, 20));
      rig.remote().retry_is_due = choice % 2 == 0;
      if (choice < 6) change_at_random(rig);
      if (choice >= 6 && choice < 9) rig.read();
      if (choice == 9) rig.restart();
      if (choice == 10) rig.step(Rig::Fate::fails);
      if (choice == 11) rig.step(Rig::Fate::crashes);
      if (choice > 11) rig.step();
    }
    rig.remote().retry_is_due = true;
    rig.settle();

    test::HookOrder order;
    for (const test::SeenHook& hook : rig.succeeded()) RC_ASSERT(order.take(hook) == "");
    RC_ASSERT(!order.owes_changed());
    if (rig.view().life != Life::alive) {
      RC_ASSERT(rig.view().life == Life::dead);
      RC_ASSERT(rig.succeeded().empty() || order.is_removed());
      return;
    }
    std::size_t living = 0;
    for (const auto& [id, relation] : rig.view().relations) {
      RC_ASSERT(relation.in_scope == (relation.life == Life::alive));
      if (!relation.in_scope) continue;
      ++living;
      RC_ASSERT(rig.local().relations.at(id).members == rig.members(id));
    }
    RC_ASSERT(order.is_started());
    RC_ASSERT(order.members().size() == living);
  }));
}

}  // namespace
}  // namespace drover::agent
