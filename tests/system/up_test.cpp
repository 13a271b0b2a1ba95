#include "base/text.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

using Up = System;

TEST_F(Up, StartsAControllerAndSettlesRelatedUnits) {
  const Ended first = attempt(up(three_tiers));
  ASSERT_EQ(first.status, 0) << first.said();
  EXPECT_THAT(first.said(), AllOf(HasSubstr("+ deploy web"), HasSubstr("+ relate db:db web:db"),
                                  HasSubstr("running install hook"), HasSubstr("no isolation"),
                                  HasSubstr("3 applications, 5 units on 3 machines")));

  const Status model = status();
  EXPECT_THAT(model.units(), ElementsAre("db/0", "logs/0", "logs/1", "web/0", "web/1"));
  EXPECT_EQ(model.at("/applications/logs/subordinate-to"), R"(["web"])");
  EXPECT_EQ(model.at("/applications/web/relations/db/0/related-application"), "db");
  EXPECT_EQ(model.at("/applications/web/application-status/current"), "active");
  EXPECT_EQ(model.at("/machines/0/juju-status/current"), "started");
  EXPECT_EQ(model.at("/machines/0/machine-status/current"), "running");
  for (const std::string& unit : model.units()) {
    EXPECT_EQ(model.workload(unit), "active: started") << unit;
    EXPECT_EQ(model.of_unit(unit, "juju-status/current"), "idle") << unit;
    EXPECT_THAT(faults_in_order(unit), IsEmpty()) << unit;
  }
  EXPECT_THAT(heard("db/0"), testing::IsSupersetOf({"hello from web/0", "hello from web/1"}));
  EXPECT_THAT(heard("web/1"), Contains("hello from db/0"));
  EXPECT_THAT(drover("status"), testing::ContainsRegex("web/1 +active +idle"));

  const std::string subordinate = model.subordinates_of("web/1").at(0);
  EXPECT_EQ(exec(subordinate, "echo $JUJU_PRINCIPAL_UNIT $(relation-list -r $(relation-ids host))"),
            "web/1 web/1");
  EXPECT_THAT(journal("web/1"), Not(Contains(HasSubstr("juju-info"))));
}

TEST_F(Up, ChangesNothingTheSecondTime) {
  drover(up(three_tiers));
  const std::string before = status().at("");
  const Words hooks = journal("web/0");
  EXPECT_THAT(drover(up(three_tiers)), HasSubstr("No changes to model 'default'."));
  EXPECT_EQ(status().at(""), before);
  EXPECT_EQ(journal("web/0"), hooks);
}

TEST_F(Up, ShowsWhatDiffersAndAppliesItUnlessTheRunIsDry) {
  const std::string first = "applications: {web: {charm: ./web, num_units: 1, options: {port: 1}}}";
  EXPECT_THAT(drover(up(first) + " --dry-run"), HasSubstr("+ deploy web"));
  EXPECT_FALSE(fs::exists(home.root()));
  drover(up(first));

  const std::string second =
      up("applications: {web: {charm: ./web, num_units: 2, expose: true, options: {title: B}}}");
  const std::string before = status().at("");
  const auto shows_the_plan =
      AllOf(HasSubstr("~ set web title=\"B\""), HasSubstr("~ reset web port (was 1)"),
            HasSubstr("+ add 1 unit to web"), HasSubstr("~ expose web"));
  EXPECT_THAT(drover(second + " --dry-run"), shows_the_plan);
  EXPECT_EQ(status().at(""), before);

  EXPECT_THAT(drover(second), shows_the_plan);
  EXPECT_EQ(exec("web/1", "echo $(config-get title) $(config-get port)"), "B 80");
  EXPECT_EQ(status().at("/applications/web/exposed"), "true");
}

TEST_F(Up, RemovesOnlyWithPruneAndConsent) {
  drover(up(three_tiers));
  const std::string smaller = up("applications: {web: {charm: ./web, num_units: 1}}");
  EXPECT_THAT(drover(smaller), HasSubstr("kept unless you give --prune"));
  EXPECT_THAT(refusal(smaller + " --prune"), HasSubstr("nothing was removed"));
  EXPECT_EQ(status().units().size(), 5);

  drover(smaller + " --prune --no-prompt");
  EXPECT_THAT(status().applications(), ElementsAre("web"));
  EXPECT_THAT(status().units(), ElementsAre("web/0"));
  EXPECT_EQ(instances().size(), 1);
}

TEST_F(Up, RefusesBadInputBeforeAnythingChanges) {
  EXPECT_THAT(refusal(up("")), HasSubstr("the bundle is empty"));
  const std::string start = "applications:\n  db: {charm: ./db, num_units: 1}\n  web:\n";
  EXPECT_THAT(refusal(up(start + "    charm: ./web\n    exposed: true")),
              AllOf(HasSubstr("bundle.yaml:5:5"), HasSubstr("did you mean 'expose'?")));
  EXPECT_FALSE(fs::exists(home.root()));

  bootstrap();
  EXPECT_THAT(refusal(up(start + "    charm: ./wbe")),
              AllOf(HasSubstr("bundle.yaml:4:12"), HasSubstr("did you mean 'web'?")));
  EXPECT_THAT(refusal(up(start + "    charm: ./web\n    options: {port: high}")),
              AllOf(HasSubstr("bundle.yaml:5:21"), HasSubstr("takes a whole number")));
  EXPECT_THAT(status().applications(), IsEmpty());
}

TEST_F(Up, UsesTheModelThatTheBundleNames) {
  bootstrap();
  drover(up("model: shop\napplications: {db: {charm: ./db, num_units: 1}}"));
  EXPECT_THAT(status("-m shop").units(), ElementsAre("db/0"));
  EXPECT_THAT(status("-m default").units(), IsEmpty());
}

TEST_F(Up, PlacesUnitsAndMergesOverlays) {
  write_file(folder / "overlay.yaml", "applications:\n  logs:\n  web: {options: {title: Staging}}");
  const std::string arguments = up("machines: {'7': {constraints: cores=1}}\n"
                                   "applications:\n"
                                   "  db: {charm: ./db, num_units: 1, to: ['7']}\n"
                                   "  web: {charm: ./web, num_units: 2, to: [db/0, new]}\n"
                                   "  logs: {charm: ./logs}\n"
                                   "relations: [[web, db], [logs, web]]") +
                                " --overlay overlay.yaml";
  drover(arguments);

  const Status model = status();
  EXPECT_THAT(model.units(), ElementsAre("db/0", "web/0", "web/1"));
  EXPECT_EQ(model.of_unit("web/0", "machine"), model.of_unit("db/0", "machine"));
  EXPECT_THAT(model.machines(), ElementsAre("0", "1"));
  EXPECT_EQ(exec("web/1", "config-get title"), "Staging");
  EXPECT_THAT(drover(arguments), HasSubstr("No changes"));
}

TEST_F(Up, MayRunTwiceAtOnce) {
  const std::string arguments = up(three_tiers);
  Program other = begin(arguments);
  drover(arguments);
  const Ended ended = other.finish();
  EXPECT_EQ(ended.status, 0) << ended.said();
  EXPECT_EQ(status().units().size(), 5);
  EXPECT_THAT(machines_with_instances(), ElementsAre("0", "1", "2"));
}

}  // namespace
}  // namespace drover::system
