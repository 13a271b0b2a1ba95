#include <csignal>

#include "async/loop.hpp"
#include "base/text.hpp"
#include "model/layout.hpp"
#include "store/sqlite_store.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

using Removal = System;

TEST_F(Removal, OfAUnitWindsItDownAndTakesItsSubordinateAndMachine) {
  drover(up(three_tiers));
  const Status before = status();
  const std::string subordinate = before.subordinates_of("web/1").at(0);
  const std::string machine = before.of_unit("web/1", "machine");
  const Descriptor agent = watch_process(agent_of(machine));

  EXPECT_THAT(refusal("remove-unit web/1"), HasSubstr("its subordinate " + subordinate));
  change("remove-unit web/1 --no-prompt");
  EXPECT_THAT(last_hooks("web/1", 4),
              ElementsAre("db-relation-departed db/0", "db-relation-broken", "stop", "remove"));
  EXPECT_THAT(last_hooks(subordinate, 2), ElementsAre("stop", "remove"));
  EXPECT_THAT(last_hooks("db/0", 1), ElementsAre("db-relation-departed web/1"));
  EXPECT_THAT(status().units(), ElementsAre("db/0", testing::Ne(subordinate), "web/0"));
  EXPECT_THAT(status().machines(), Not(Contains(machine)));
  EXPECT_THAT(machines_with_instances(), Not(Contains(machine)));
  EXPECT_TRUE(has_ended(agent));
}

TEST_F(Removal, OfARelationBreaksItOnBothSidesAndEndsItsSubordinates) {
  drover(up(three_tiers));
  change("remove-relation db web");
  EXPECT_EQ(journal("db/0").back(), "db-relation-broken");
  EXPECT_EQ(exec("web/0", "relation-ids db --format json"), "[]");
  change("remove-relation logs web");
  EXPECT_THAT(status().units(), ElementsAre("db/0", "web/0", "web/1"));

  change("integrate web db");
  change("integrate web logs");
  EXPECT_THAT(status().units(), ElementsAre("db/0", "logs/2", "logs/3", "web/0", "web/1"));
  for (const char* unit : {"db/0", "web/0", "logs/0", "logs/2"}) {
    EXPECT_THAT(faults_in_order(unit), IsEmpty()) << unit;
  }
}

TEST_F(Removal, OfAnApplicationFreesItsNameButNotItsUnitNumbers) {
  bootstrap();
  change("deploy ./db");
  change("remove-application db --no-prompt");
  EXPECT_THAT(status().applications(), IsEmpty());
  EXPECT_THAT(instances(), IsEmpty());
  change("deploy ./db");
  EXPECT_THAT(status().units(), ElementsAre("db/1"));
}

TEST_F(Removal, BelowTheMinimumBringsANewUnit) {
  drover(up("applications: {web: {charm: ./web, num_units: 2, min_units: 2}}"));
  change("remove-unit web/0 --no-prompt");
  EXPECT_THAT(status().units(), ElementsAre("web/1", "web/2"));
  EXPECT_EQ(status().workload("web/2"), "active: started");

  change("remove-application web --no-prompt");
  EXPECT_THAT(status().machines(), IsEmpty());
}

TEST_F(Removal, OfAMachineNeedsItEmptyOrForce) {
  bootstrap();
  change("add-machine -n 2");
  change("deploy ./db --to 1");
  EXPECT_THAT(refusal("remove-machine 1 --no-prompt"), HasSubstr("db/0"));
  change("remove-machine 0 --no-prompt");
  EXPECT_THAT(machines_with_instances(), ElementsAre("1"));
  change("remove-machine 1 --no-prompt --force");
  EXPECT_THAT(status().units(), IsEmpty());
  EXPECT_THAT(instances(), IsEmpty());
}

TEST_F(Removal, ByForceWaitsForNoHook) {
  bootstrap();
  const Gate stuck = hold("db/0", "install");
  drover("deploy ./db");
  stuck.await_arrival();
  change("remove-unit db/0 --no-prompt --force");
  EXPECT_THAT(status().units(), IsEmpty());
  EXPECT_THAT(instances(), IsEmpty());
}

TEST_F(Removal, ByForceEndsWhateverFailsOrIsGoneAndLeavesNoRecord) {
  write_charm("vault",
              "peers: {ring: ring}\nprovides: {db: sql}\nstorage: {data: {type: filesystem}}");
  cue("vault", "start", "state-set a=b; secret-add --owner unit key=value");
  cue("vault", "db-relation-departed", "exit 1");
  drover(
      up("applications: {vault: {charm: ./vault, num_units: 2}, web: {charm: ./web, num_units: 1}, "
         "logs: {charm: ./logs}}\n"
         "relations: [[web, vault], [logs, web]]"));
  kill(agent_of(status().of_unit("web/0", "machine")), SIGSTOP);
  drover("remove-application vault web --no-prompt");
  drover("pause");

  drover("down --force --destroy-storage --no-prompt");
  EXPECT_THAT(instances(), IsEmpty());

  const std::string prefix = model::prefix_of(model_uuid());
  end_process(controller_pid(), SIGTERM);
  async::Loop loop;
  const auto store = store::open_sqlite(home.store_file());
  std::set<std::string> tables;
  for (const store::Entry& entry :
       loop.run(store->list(prefix, store::Detail::keys_only)).entries) {
    tables.insert(split(entry.key.substr(prefix.size()), '/').front());
  }
  EXPECT_THAT(tables, ElementsAre("head", "info", "model-config", "sequence"));
}

TEST_F(Removal, OfWhatIsProtectedIsRefusedByEveryCommand) {
  drover(up("applications: {db: {charm: ./db, num_units: 1, protected: true}}"));
  for (const std::string& arguments :
       Words{"remove-application db", "remove-application db --force", "remove-unit db/0 --force",
             "remove-machine 0 --force", "down --force", "destroy-model default --force",
             "kill-controller", up("applications: {web: {charm: ./web}}") + " --prune"}) {
    EXPECT_THAT(refusal(arguments + " --no-prompt"), HasSubstr("'db' is protected")) << arguments;
  }
  end_process(controller_pid(), SIGKILL);
  EXPECT_THAT(refusal("kill-controller --no-prompt"), HasSubstr("'db' is protected"));
  change("bootstrap");
  EXPECT_EQ(status().workload("db/0"), "active: started");

  drover(up("applications: {db: {charm: ./db, num_units: 1}}"));
  change("remove-application db --no-prompt");
  EXPECT_THAT(status().applications(), IsEmpty());
}

TEST_F(Removal, OfEverythingAsksFirstAndReturnsWhenAllIsGone) {
  drover(up(three_tiers));
  const Words units = status().units();
  EXPECT_EQ(attempt("down", "n\n").status, 1);
  EXPECT_EQ(status().units(), units);

  const Ended down = attempt("down", "y\n");
  EXPECT_EQ(down.status, 0) << down.said();
  EXPECT_THAT(instances(), IsEmpty());
  EXPECT_EQ(status().at("/applications"), "{}");
  EXPECT_EQ(status().at("/machines"), "{}");
  for (const std::string& unit : units) {
    EXPECT_THAT(last_hooks(unit, 2), ElementsAre("stop", "remove")) << unit;
    EXPECT_THAT(faults_in_order(unit), IsEmpty()) << unit;
  }
}

}  // namespace
}  // namespace drover::system
