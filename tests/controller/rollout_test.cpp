#include "controller/views/rollout.hpp"

#include "controller/scene_fixture.hpp"
#include "controller/views/status.hpp"
#include "controller/views/unit_view.hpp"
#include "model/rules/healing.hpp"
#include "model/rules/pausing.hpp"
#include "model/rules/releases.hpp"

namespace drover::controller {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A new port for web has reached web/0, and has yet to reach web/1.
class RolloutViews : public SceneFixture {
 protected:
  RolloutViews() {
    run(model::update_application,
        model::UpdateApplication{.application = "web", .config = {{"port", 1}}, .batch_once = 1});
    run(model::advance_rollout, "web");
  }

  model::Rollout rollout() const { return state.get<model::Rollout>("web"); }
  BatchReport batch() const { return report_on(scene(), rollout()); }
};

TEST_F(RolloutViews, EachUnitIsShownItsOwnConfig) {
  EXPECT_EQ(view_of_unit(state, "web/0").config.at("port"), 1);
  EXPECT_EQ(view_of_unit(state, "web/1").config.at("port"), 80);
  const wire::ApplicationStatus web = status_of(scene(), state.get<model::Application>("web"));
  EXPECT_FALSE(web.units.at(0).is_behind);
  EXPECT_TRUE(web.units.at(1).is_behind);
}

TEST_F(RolloutViews, ABatchIsAwaitedUntilItIsActiveAndIdle) {
  set_status("web/0", "active");
  set_activity("web/0", "running config-changed hook");
  EXPECT_THAT(batch().awaited, ElementsAre("web/0"));
  set_status("web/0", "maintenance");
  arrive(party::uniter("web/0"));
  EXPECT_THAT(obstacles(), ElementsAre("the rollout of web waits for web/0 to be active and idle"));
  set_status("web/0", "active");
  EXPECT_THAT(batch().awaited, IsEmpty());
  EXPECT_EQ(batch().failed, "");
}

TEST_F(RolloutViews, ALostOrPausedUnitIsAwaitedButNotOneThatIsBeingRemoved) {
  set_status("web/0", "active");
  parties.erase(party::uniter("web/0"));
  EXPECT_THAT(batch().awaited, ElementsAre("web/0"));
  arrive(party::uniter("web/0"));
  run(model::set_paused, wire::client::Pause{.entity = "web/0"});
  EXPECT_THAT(batch().awaited, ElementsAre("web/0"));
  run(model::destroy_unit, "web/0", false, model::sparing_storage);
  EXPECT_THAT(batch().awaited, IsEmpty());
}

TEST_F(RolloutViews, AFailedHookOrABlockedCharmFailsOnlyItsOwnBatch) {
  fail_hook("web/1", 1);
  EXPECT_EQ(batch().failed, "");
  set_status("web/0", "blocked", "bad port");
  EXPECT_EQ(batch().reason, "is blocked: bad port");
  fail_hook("web/0", 1);
  EXPECT_EQ(batch().failed, "web/0");
  EXPECT_EQ(batch().reason, "failed its start hook");
}

TEST_F(RolloutViews, AHaltEndsAWaitAndStatusGivesTheWayOut) {
  EXPECT_TRUE(lasting_failures(scene()).empty());
  put(model::Rollout{.application = "web", .halted_by = "web/0", .reason = "failed"});
  EXPECT_EQ(lasting_failures(scene()).at(0).reason, "is halted, since web/0 failed");
  EXPECT_THAT(status_of(scene(), "", provider::Guard::own).notes,
              ElementsAre(HasSubstr("drover config web --rollback")));

  refresh(model::later_charm("web"));
  EXPECT_THAT(way_out_of(state, rollout()), HasSubstr("drover refresh web --rollback"));
}

}  // namespace
}  // namespace drover::controller
