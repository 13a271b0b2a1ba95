#include "controller/events/picture.hpp"

#include "controller/scene_fixture.hpp"
#include "controller/views/status.hpp"
#include "model/rules/healing.hpp"
#include "model/rules/leadership.hpp"
#include "model/rules/pausing.hpp"
#include "model/rules/releases.hpp"
#include "model/rules/storage.hpp"
#include "support/replay.hpp"
#include "support/seeded_random.hpp"

namespace drover::controller {
namespace {

class Pictures : public SceneFixture {
 protected:
  void TearDown() override { hub.ledger().on_change = hub.ledger().on_activity = nullptr; }

  void begin_picture() {
    take_changes();
    const auto outline = [this] {
      ++outlines;
      return outline_of(scene(), "", provider::Guard::own);
    };
    picture.emplace(scene(), outline, now);
    hub.ledger().on_change = hub.ledger().on_activity = [this](const std::string& party) {
      picture->note_party(party, state);
    };
    for (const SharedEvent& shared : picture->whole()) replay.take(shared->event);
  }

  /// Gives the type and the name of each event.
  Names refresh_picture() {
    for (const model::Change& change : take_changes()) picture->note(change, state);
    Names told;
    for (const SharedEvent& shared : picture->refresh(scene(), now)) {
      replay.take(shared->event);
      told.push_back(name_of(shared->event.type) + " " + shared->event.name);
    }
    return told;
  }

  std::optional<Picture> picture;
  test::Replay replay;
  int outlines = 0;
};

TEST_F(Pictures, TellOnlyWhatAChangeTouches) {
  using testing::ElementsAre;
  run(model::add_units, model::AddUnits{.application = "db", .count = 20}, 0);
  bring_up();
  all_arrive();
  begin_picture();

  set_activity("db/7", "running start hook");
  set_status("db/7", "maintenance", "first");
  set_status("db/7", "blocked", "second");
  EXPECT_THAT(refresh_picture(), ElementsAre("application db", "unit db/7"));
  set_status("db/9", "blocked", "not the first of the worst");
  EXPECT_THAT(refresh_picture(), ElementsAre("unit db/9"));
  set_activity("db/7", "running a task");
  EXPECT_THAT(refresh_picture(), ElementsAre("unit db/7"));
  parties.erase(party::machiner("2"));
  parties.erase(party::uniter("db/0"));
  EXPECT_THAT(refresh_picture(), ElementsAre("machine 2", "unit db/0"));
  EXPECT_THAT(refresh_picture(), ElementsAre());
  EXPECT_EQ(outlines, 1);
}

/// The simulation checks the same of a running model, but has no storage, pauses or rollbacks.
class RandomPictures : public Pictures, public testing::WithParamInterface<int> {
 protected:
  template <typename Record>
  std::string any() {
    return names<Record>().empty() ? "none/0" : dice.pick(names<Record>());
  }

  void change_something() {
    namespace client = wire::client;
    const std::string unit = any<model::Unit>();
    const std::string application = wire::application_of(unit);
    const std::string machine = any<model::Machine>();
    const int port = static_cast<int>(dice.below(3));
    const std::vector<std::function<void()>> changes{
        [&] { set_status(unit, dice.pick(Names{"active", "blocked", "waiting"}), unit); },
        [&] { fail_hook(unit, 1); },
        [&] { run(model::set_failure, wire::uniter::SetFailure{.unit = unit}); },
        [&] { run(model::set_workload_version, wire::uniter::About{unit, dice.token()}); },
        [&] { set_activity(unit, dice.pick(Names{"", "running a hook", "running a task"})); },
        [&] { parties.erase(dice.one_in(2) ? party::uniter(unit) : party::machiner(machine)); },
        [&] { all_arrive(); },
        [&] { start(machine); },
        [&] { run(model::add_units, model::AddUnits{.application = application}, 0); },
        [&] { run(model::destroy_unit, unit, dice.one_in(3), dice.one_in(2)); },
        [&] { wind_down(); },
        [&] { run(model::resign, unit); },
        [&] {
          run(model::set_paused,
              client::Pause{dice.pick(Names{"", application, unit}), dice.one_in(2)});
        },
        [&] {
          run(model::update_application,
              model::UpdateApplication{.application = application,
                                       .config = {{"port", port}},
                                       .batch_once = static_cast<int>(dice.below(2))});
        },
        [&] { run(model::advance_rollout, any<model::Rollout>()); },
        [&] { run(model::roll_back, client::Rollback{.application = application}); },
        [&] { run(model::destroy_storage, any<model::Storage>(), true); },
        [&] {
          run(model::add_storage, state.get<model::Unit>(unit), "scratch", wire::StorageRequest{});
        },
        [&] { run(model::note_ended, Names{machine}, 0); },
        [&] { run(model::replace_machine, client::Remove{machine, false, true}); },
        [&] { run(model::destroy_relation, "web", "db", true); },
        [&] { run(model::add_relation, "web", "db"); }};
    try {
      dice.pick(changes)();
    } catch (const Error&) {
      ++refusals;
    }
  }

  test::SeededRandom dice{static_cast<std::uint64_t>(GetParam())};
  int refusals = 0;
};

TEST_P(RandomPictures, AlwaysAddUpToTheStatus) {
  constexpr int changes = 200;
  deploy("files", 3);
  begin_picture();
  for (int step = 0; step < changes; ++step) {
    change_something();
    if (dice.one_in(3)) continue;
    refresh_picture();
    ASSERT_EQ(encode(replay.status()), encode(status_of(scene(), "", provider::Guard::own)))
        << step;
  }
  EXPECT_LT(refusals, changes / 2);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomPictures, testing::Range(0, 6));

}  // namespace
}  // namespace drover::controller
