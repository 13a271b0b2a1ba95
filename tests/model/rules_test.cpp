#include "model/model_config.hpp"
#include "model/shop_rules.hpp"

namespace drover::model {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Rules : public ShopRules {
 protected:
  const Member& member(int relation, const std::string& unit) const {
    return state.get<Member>(Member::key_of(relation, unit));
  }

  void protect(const std::string& name) {
    run(update_application, UpdateApplication{.application = name, .is_protected = true});
  }
};

TEST_F(Rules, RefuseBadRequestsAndSayWhy) {
  using enum ErrorKind;
  expect_refusals({
      {to(add_application, Deploy{.application = "web", .charm_id = "web"}), already_exists,
       "add-unit web"},
      {to(add_application, Deploy{.application = "Web!", .charm_id = "web"}), invalid, "Web!"},
      {to(add_application,
          Deploy{.application = "shop", .charm_id = "web", .config = {{"prot", 1}}}),
       invalid, "port"},
      {to(add_application, Deploy{.application = "audit", .charm_id = "logs", .units = 1}), refused,
       "subordinate"},
      {to(add_units, AddUnits{.application = "wbe"}, 0), not_found, "web"},
      {to(add_units, AddUnits{.application = "web", .count = -1}, 0), limit, "number of units"},
      {to(add_units, AddUnits{.application = "web", .machines = {"0", "1"}}, 0), invalid,
       "2 machines"},
      {to(add_units, AddUnits{.application = "web", .machines = {"9"}}, 0), not_found,
       "machine '9'"},
      {to(add_units, AddUnits{.application = "web", .machines = {"lxd:0"}}, 0), not_supported,
       "lxd:0"},
      {to(update_application, UpdateApplication{.application = "logs", .min_units = 1}), refused,
       "subordinate"},
      {to(update_application, UpdateApplication{.application = "web", .min_units = -1}), invalid,
       "min_units"},
      {to(add_relation, "db", "web"), already_exists, "web:db db:db"},
      {to(destroy_relation, "db", "logs", false), not_found, "status --relations"},
      {to(destroy_relation, "web", "web", false), invalid, "peer"},
      {to(destroy_unit, "logs/0", true, sparing_storage), refused, "subordinate of web/0"},
      {to(destroy_machine, "0", false, sparing_storage), refused, "logs/0, web/0"},
      {to(remove_dead_unit, "web/0"), refused, "not dead"},
      {to(remove_dead_machine, "0"), refused, "not dead"},
      {to(start_machine, wire::machiner::Start{.machine = "0"}, "old"), denied,
       "permission denied"},
      {to(set_workload_status, wire::uniter::SetStatus{.unit = "web/0", .current = "error"}),
       invalid, "'error'"},
      {to(set_model_config, JsonObject{{"num-provision-workers", 0}}), invalid, "from 1 to"},
      {to(set_model_config, JsonObject{{"juju-no-prxy", ""}}), invalid, "juju-no-proxy"},
      {to(accept_rewind), refused, "rewound"},
  });
  EXPECT_THAT(names<Application>(), ElementsAre("db", "logs", "web"));
}

TEST_F(Rules, AnEndpointTakesNoMoreRelationsThanItsLimit) {
  run(add_application, Deploy{.application = "spare", .charm_id = "db"});
  expect_refusals({{to(add_relation, "web", "spare"), ErrorKind::refused, "'web:db' already has"}});
}

TEST_F(Rules, ARelationStillCountsAfterARefreshHasChangedItsLimit) {
  Charm roomier = later_charm("web");
  roomier.metadata.endpoints.front().limit = 2;
  refresh(roomier);
  expect_refusals({{to(add_relation, "web", "db"), ErrorKind::already_exists, "already exists"}});

  run(add_application, Deploy{.application = "spare", .charm_id = "db"});
  run(add_application, Deploy{.application = "third", .charm_id = "db"});
  run(add_relation, "web", "spare");
  expect_refusals({{to(add_relation, "web", "third"), ErrorKind::refused, "'web:db' already has"}});
}

TEST_F(Rules, AUnitGoesOnAMachineBesideAUnitOrOnALabelsMachine) {
  const Names places{"1", "db/0", "web#0", "@a", "new", "@a"};
  run(add_units, AddUnits{.application = "db", .count = 7, .machines = places}, 0);
  Names machines;
  for (const auto& each : state.records<Unit>(group::units_of("db"))) {
    machines.push_back(each->machine);
  }
  EXPECT_THAT(machines, ElementsAre("2", "1", "2", "0", "3", "4", "3", "5"));
}

TEST_F(Rules, AUnitIsDeadOnlyAfterItsRelationsAndSubordinatesAndTakesItsMachine) {
  run(destroy_unit, "web/0", false, sparing_storage);
  EXPECT_EQ(life<Unit>("logs/0"), "dying");
  for (const int relation : {web_peers, web_db, web_logs}) {
    run(ensure_unit_dead, "web/0");
    run(leave_scope, "web/0", relation);
  }
  run(leave_scope, "logs/0", web_logs);
  run(ensure_unit_dead, "logs/0");
  run(ensure_unit_dead, "web/0");
  EXPECT_EQ(life<Unit>("web/0"), "dying");

  run(remove_dead_unit, "logs/0");
  run(ensure_unit_dead, "web/0");
  EXPECT_EQ(life<Unit>("web/0"), "dead");
  run(remove_dead_unit, "web/0");
  EXPECT_EQ(life<Machine>("0"), "dying");
}

TEST_F(Rules, RemovingAgainChangesNothing) {
  for (const BoundRule& removal :
       {to(destroy_unit, "web/0", false, sparing_storage), to(destroy_relation, "web", "db", false),
        to(destroy_application, "logs", false, sparing_storage)}) {
    run(removal);
    EXPECT_FALSE(take_changes().empty());
    run(removal);
    EXPECT_TRUE(take_changes().empty());
  }
}

TEST_F(Rules, AUnitWhoseAgentNeverRanEntersNothingAndGoesAtOnce) {
  run(add_units, AddUnits{.application = "web"}, 0);
  run(enter_scope, "web/2", web_db);
  EXPECT_THAT(in(group::memberships_of("web/2")), IsEmpty());
  run(destroy_unit, "web/2", false, sparing_storage);
  EXPECT_EQ(life<Unit>("web/2"), "removed");
  EXPECT_EQ(life<Machine>("3"), "dead");
}

TEST_F(Rules, ARelationGoesWithItsLastMemberAndSettingsStayUntilThen) {
  run(destroy_relation, "web", "db", false);
  run(leave_scope, "db/0", web_db);
  run(leave_scope, "web/0", web_db);
  const auto left = visible_member(state, state.get<Unit>("web/1"), web_db, "db/0");
  ASSERT_TRUE(left);
  EXPECT_EQ(left->settings.at("egress-subnets"), "10.0.0.2/32");
  expect_refusals({{to(add_relation, "web", "db"), ErrorKind::refused, "still being removed"}});

  run(leave_scope, "web/1", web_db);
  clean_up();
  EXPECT_THAT(names<Relation>(), ElementsAre("0", "2"));
  EXPECT_THAT(in(group::settings_of(web_db)), IsEmpty());
}

TEST_F(Rules, AnApplicationsNameIsFreeOnceItIsGoneButItsUnitsNumbersNever) {
  run(destroy_application, "web", false, sparing_storage);
  expect_refusals({{to(add_application, Deploy{.application = "web", .charm_id = "web"}),
                    ErrorKind::refused, "being removed"}});
  wind_down();
  EXPECT_THAT(names<Unit>(), ElementsAre("db/0"));
  EXPECT_THAT(names<Charm>(), ElementsAre("db", "logs"));
  deploy("web", 1);
  EXPECT_THAT(in(group::units_of("web")), ElementsAre("web/2"));
}

TEST_F(Rules, AUnitSeesTheOtherSideInItsOwnContainer) {
  const std::vector<std::tuple<std::string, int, std::string, bool>> table{
      {"web/0", web_db, "db/0", true},      {"web/0", web_db, "web/0", true},
      {"web/0", web_db, "web/1", false},    {"web/0", web_peers, "web/1", true},
      {"db/0", web_peers, "web/0", false},  {"web/0", web_logs, "logs/0", true},
      {"web/0", web_logs, "logs/1", false}, {"logs/1", web_logs, "web/1", true},
      {"logs/1", web_logs, "web/0", false},
  };
  for (const auto& [reader, relation, other, sees] : table) {
    EXPECT_EQ(visible_member(state, state.get<Unit>(reader), relation, other) != nullptr, sees)
        << reader << " and " << other << " in " << relation;
  }
}

TEST_F(Rules, ASubordinateGoesWithTheRelationToItsOwnPrincipal) {
  run(add_relation, "db", "logs");
  bring_up();
  run(destroy_relation, "web", "logs", false);
  wind_down();
  EXPECT_THAT(in(group::units_of("logs")), ElementsAre("logs/2"));
  EXPECT_EQ(state.get<Unit>("logs/2").principal, "db/0");
}

TEST_F(Rules, EnteringWaitsWhileAnEarlierSubordinateIsDying) {
  run(destroy_relation, "web", "logs", true);
  clean_up();
  run(add_relation, "web", "logs");
  run(enter_scope, "web/0", 3);
  EXPECT_THAT(in(group::members_of(3)), IsEmpty());
  wind_down();
  run(enter_scope, "web/0", 3);
  EXPECT_THAT(in(group::subordinates_of("web/0")), ElementsAre("logs/2"));
}

TEST_F(Rules, ADyingUnitGainsNoSubordinate) {
  run(add_relation, "db", "logs");
  run(destroy_unit, "db/0", false, sparing_storage);
  run(enter_scope, "db/0", 3);
  EXPECT_THAT(in(group::subordinates_of("db/0")), IsEmpty());
}

TEST_F(Rules, MinUnitsCountsOnlyTheLivingAndGivesUpWhenAllIsToGo) {
  run(update_application, UpdateApplication{.application = "db", .min_units = 2});
  run(destroy_unit, "db/0", false, sparing_storage);
  run(restore_min_units, "db");
  run(restore_min_units, "db");
  EXPECT_THAT(in(group::living_units_of("db")), ElementsAre("db/1", "db/2"));

  run(destroy_contents, false, sparing_storage);
  run(destroy_unit, "db/1", false, sparing_storage);
  run(restore_min_units, "db");
  EXPECT_THAT(in(group::living_units_of("db")), ElementsAre("db/2"));
  expect_refusals({{to(add_one_machine), ErrorKind::refused, "being emptied"}});
}

TEST_F(Rules, NothingRemovesAProtectedApplicationOrItsLastUnit) {
  protect("db");
  for (const bool force : {false, true}) {
    expect_refusals(
        {{to(destroy_application, "db", force, sparing_storage), ErrorKind::refused,
          "unprotect db"},
         {to(destroy_unit, "db/0", force, sparing_storage), ErrorKind::refused, "no unit"},
         {to(destroy_contents, force, sparing_storage), ErrorKind::refused, "in model 'shop'"},
         {to(destroy_model, force, sparing_storage), ErrorKind::refused, "unprotect db"}});
  }
  expect_refusals(
      {{to(destroy_machine, "2", true, sparing_storage), ErrorKind::refused, "no unit"}});
}

TEST_F(Rules, AUnitOnAMachineThatIsGoingDoesNotCountAsKept) {
  protect("web");
  run(destroy_machine, "0", true, sparing_storage);
  expect_refusals(
      {{to(destroy_unit, "web/1", false, sparing_storage), ErrorKind::refused, "no unit"},
       {to(destroy_machine, "1", true, sparing_storage), ErrorKind::refused, "no unit"}});
}

TEST_F(Rules, ForceWaitsForNoAgent) {
  run(destroy_unit, "web/0", true, sparing_storage);
  run(destroy_machine, "2", true, sparing_storage);
  clean_up();
  EXPECT_THAT(names<Unit>(), ElementsAre("logs/1", "web/1"));
  EXPECT_EQ(life<Machine>("0"), "dead");
  EXPECT_EQ(life<Machine>("2"), "dead");
}

TEST_F(Rules, ForceDoesNotPassToALaterApplicationOfTheSameName) {
  run(add_application, Deploy{.application = "spare", .charm_id = "db"});
  run(destroy_application, "spare", true, sparing_storage);
  run(add_application, Deploy{.application = "spare", .charm_id = "db"});
  run(add_units, AddUnits{.application = "spare", .machines = {"0"}}, 0);
  run(destroy_application, "spare", false, sparing_storage);
  clean_up();
  EXPECT_EQ(life<Unit>("spare/0"), "dying");
}

TEST_F(Rules, ACommitCountsOnceAndOnlyARealChangeMakesAVersion) {
  run(commit_hook, Commit{.unit = "db/0", .id = "a", .bags = {{web_db, {{"user", "ann"}}}}},
      secrets_key);
  run(commit_hook, Commit{.unit = "db/0", .id = "a", .bags = {{web_db, {{"user", "bob"}}}}},
      secrets_key);
  run(commit_hook, Commit{.unit = "db/0", .id = "b", .bags = {{web_db, {{"user", "ann"}}}}},
      secrets_key);
  EXPECT_EQ(member(web_db, "db/0").settings, (wire::Bag{{"user", "ann"}}));
  EXPECT_EQ(member(web_db, "db/0").version, 2);
}

TEST_F(Rules, ABadCommitWritesNothing) {
  const wire::Bag large{{"key", std::string(1024 * 1024, 'x')}};
  const wire::uniter::Openings backwards{{{90, 80}, ""}};
  expect_refusals({
      {to(commit_hook, Commit{.unit = "db/0", .id = "a", .bags = {{web_db, large}}}, secrets_key),
       ErrorKind::limit, "1024 KB"},
      {to(commit_hook,
          Commit{.unit = "db/0", .id = "a", .bags = {{web_db, {}}}, .openings = backwards},
          secrets_key),
       ErrorKind::invalid, "port"},
      {to(commit_hook, Commit{.unit = "db/0", .id = "", .bags = {{web_db, {}}}}, secrets_key),
       ErrorKind::invalid, "no id"},
  });
  EXPECT_EQ(member(web_db, "db/0").version, 1);
}

TEST_F(Rules, OnlyAUnitInErrorTakesAResolutionAndItEndsWithTheError) {
  run(resolve_unit, "db/0", wire::Resolution::skip);
  EXPECT_EQ(state.get<Unit>("db/0").resolution, wire::Resolution::none);
  run(set_failure,
      wire::uniter::SetFailure{"db/0", wire::HookFailure{.hook = "install", .attempts = 1}});
  run(resolve_unit, "db/0", wire::Resolution::skip);
  EXPECT_EQ(state.get<Unit>("db/0").resolution, wire::Resolution::skip);
  run(set_failure, wire::uniter::SetFailure{.unit = "db/0"});
  EXPECT_EQ(state.get<Unit>("db/0").resolution, wire::Resolution::none);
}

// The workbench refuses whatever would not fit one transaction.

TEST_F(Rules, ALargeApplicationGoesInSteps) {
  for (const bool force : {false, true}) {
    Workbench large;
    large.deploy("web", 140);
    large.deploy("logs", 0);
    large.run(add_relation, "web", "logs");
    large.bring_up();
    large.run(destroy_application, "web", force, sparing_storage);
    EXPECT_GT(large.clean_up(), 4);
    if (!force) large.wind_down();
    EXPECT_THAT(large.names<Unit>(), IsEmpty());
    EXPECT_THAT(large.names<Application>(), ElementsAre("logs"));
  }
}

TEST_F(Rules, MembersWithLargeSettingsAreExpelledInSteps) {
  for (const char* unit : {"web/0", "web/1", "db/0"}) {
    run(commit_hook,
        Commit{
            .unit = unit, .id = "a", .bags = {{web_db, {{"key", std::string(1000 * 1024, 'x')}}}}},
        secrets_key);
  }
  run(destroy_relation, "web", "db", true);
  clean_up();
  EXPECT_THAT(names<Relation>(), ElementsAre("0", "2"));
}

}  // namespace
}  // namespace drover::model
