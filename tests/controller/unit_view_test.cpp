#include "controller/views/unit_view.hpp"

#include "controller/scene_fixture.hpp"

namespace drover::controller {
namespace {

using UnitViews = SceneFixture;

TEST_F(UnitViews, ASubordinateIsShownOnlyItsOwnPrincipalsRelation) {
  run(model::add_relation, "db", "logs");
  const auto relations = view_of_unit(state, "logs/0").relations;
  ASSERT_EQ(relations.size(), 1);
  EXPECT_EQ(relations.at(web_logs).remote_application, "web");
}

TEST_F(UnitViews, ADyingLeaderMustResignIfAnotherCanLead) {
  EXPECT_TRUE(view_of_unit(state, "web/0").leadership.is_leader);
  EXPECT_FALSE(view_of_unit(state, "web/1").leadership.is_leader);
  EXPECT_FALSE(view_of_unit(state, "web/0").leadership.must_resign);
  run(model::destroy_unit, "web/0", false, model::sparing_storage);
  run(model::destroy_unit, "db/0", false, model::sparing_storage);
  EXPECT_TRUE(view_of_unit(state, "web/0").leadership.must_resign);
  EXPECT_FALSE(view_of_unit(state, "db/0").leadership.must_resign);
}

TEST_F(UnitViews, ApplicationDataIsNewsForTheOtherSideAndForPeers) {
  const auto version_for = [&](const std::string& unit, int relation) {
    return view_of_unit(state, unit).relations.at(relation).application_version;
  };
  const wire::Bag data{{"name", "shop"}};
  commit({.unit = "web/0", .application_bags = {{web_db, data}, {web_peers, data}}});
  EXPECT_EQ(version_for("db/0", web_db), 1);
  EXPECT_EQ(version_for("web/1", web_peers), 1);
  EXPECT_EQ(version_for("web/1", web_db), 0);
}

TEST_F(UnitViews, StorageOfWhichThereMayBeSeveralGetsAFolderEach) {
  deploy("files", 1);
  commit({.unit = "files/0", .new_storage = {{"scratch", 1}}});
  const wire::uniter::UnitView view = view_of_unit(state, "files/0");
  EXPECT_EQ(view.storage.at("data/0").location, "/srv/data");
  EXPECT_EQ(view.storage.at("scratch/1").location, "/srv/scratch/scratch/1");
  EXPECT_EQ(view.storage_room, (std::map<std::string, int>{{"data", 0}, {"scratch", 1}}));
}

TEST_F(UnitViews, GoalsCountUnitsThatAreYetToStartAndMarkTheDying) {
  run(model::add_units, model::AddUnits{.application = "web"}, 0);
  run(model::destroy_unit, "web/1", false, model::sparing_storage);
  set_status("web/0", "active");
  const wire::uniter::GoalState goal = goal_state_of(state, "web/0");
  EXPECT_EQ(goal.units.at("web/0").current, "active");
  EXPECT_EQ(goal.units.at("web/1").current, "dying");
  EXPECT_EQ(goal.units.at("web/2").current, "waiting");
  EXPECT_EQ(keys_of(goal.relations.at("db")), (Names{"db", "db/0"}));
}

}  // namespace
}  // namespace drover::controller
