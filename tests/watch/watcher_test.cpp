#include "model/rules/healing.hpp"
#include "model/rules/leadership.hpp"
#include "model/rules/pausing.hpp"
#include "model/workbench.hpp"
#include "support/virtual_clock.hpp"
#include "watch/kinds.hpp"
#include "watch/requests.hpp"

namespace drover::watch {
namespace {

using Standing = Ledger::Standing;
using wire::Life;

/// Every way for a thing to go through `states`, skipping any and being read after any.
template <typename Check>
void for_every_schedule(std::size_t states, Check check) {
  for (unsigned taken = 0; taken < (1U << states); ++taken) {
    for (unsigned read = 0; read < (1U << states); ++read) {
      SCOPED_TRACE(fmt::format("taken {:b}, read {:b}", taken, read));
      check([=](std::size_t state) { return ((taken >> state) & 1) != 0; },
            [=](std::size_t state) { return ((read >> state) & 1) != 0; });
    }
  }
}

TEST(Merges, ALifeIsToldExactlyWhenItDiffersAndADeadIdOnlyOnce) {
  const std::vector<std::optional<Life>> lives{Life::alive, Life::dying, Life::dead, std::nullopt};
  using enum LifeMerge::AfterDeath;
  for (const auto after_death : {silence, report_removal}) {
    for_every_schedule(lives.size(), [&](auto is_taken, auto is_read) {
      LifeMerge merge(after_death);
      std::optional<Life> real;
      std::optional<Life> known;
      for (std::size_t state = 0; state < lives.size(); ++state) {
        if (is_taken(state)) merge.observe("0", std::exchange(real, lives[state]), lives[state]);
        if (!is_read(state)) continue;
        const bool is_news = known != real && (known != Life::dead || after_death != silence);
        EXPECT_EQ(merge.take(), is_news ? Ids{"0"} : Ids{});
        EXPECT_FALSE(merge.ready());
        known = real;
      }
    });
  }
}

TEST(Merges, RelationUnitsGiveTheLastVersionAndNothingOfOneThatCameAndWent) {
  const std::vector<std::optional<std::int64_t>> versions{1, 2, 3, std::nullopt};
  for_every_schedule(versions.size(), [&](auto is_taken, auto is_read) {
    RelationUnitsMerge merge;
    merge.take();
    std::optional<std::int64_t> real;
    std::optional<std::int64_t> known;
    for (std::size_t state = 0; state < versions.size(); ++state) {
      if (is_taken(state))
        merge.observe("u", std::exchange(real, versions[state]), versions[state]);
      EXPECT_EQ(merge.ready(), known != real);
      if (!is_read(state)) continue;
      wire::RelationUnitsChange expected;
      if (real && real != known) expected.changed["u"] = *real;
      if (known && !real) expected.departed = {"u"};
      EXPECT_EQ(merge.take(), expected);
      known = real;
    }
  });
}

class Watchers : public testing::Test, protected model::Workbench {
 protected:
  Watchers() { build_shop(); }

  void publish() { hub->publish(take_changes()); }

  void set_port(int port) {
    run(model::update_application,
        model::UpdateApplication{.application = "web", .config = {{"port", port}}});
    publish();
  }

  Standing standing() const { return hub->ledger().standing("worker"); }

  async::Loop loop;
  test::VirtualClock clock;
  std::optional<Hub> hub{std::in_place, state};
};

TEST_F(Watchers, TheFirstEventComesEvenWhenEmptyButSettingsMustExist) {
  EXPECT_EQ(units(*hub, model::group::units_on("9"), "")->poll(), Ids{});
  EXPECT_EQ(min_units(*hub, "")->poll(), Ids{});
  EXPECT_TRUE(entity(*hub, "unit/web/9", "")->poll());

  const auto settings = config(*hub, "audit", "");
  EXPECT_FALSE(settings->poll());
  deploy("audit", 0);
  publish();
  EXPECT_EQ(settings->poll(), (JsonObject{{"port", 80}}));
}

TEST_F(Watchers, AMachinesUnitsIncludeSubordinates) {
  EXPECT_EQ(open_named(*hub, asking("machine-units", "0"), "")->take_json(),
            (JsonArray{"logs/0", "web/0"}));
}

TEST_F(Watchers, AWaitingReaderGetsABurstAsOneEvent) {
  const auto settings = config(*hub, "web", "");
  settings->poll();
  const auto read = [&]() -> Task<void> {
    const JsonObject event = co_await settings->next();
    EXPECT_EQ(event.at("port"), 3);
  };
  const auto write = [&]() -> Task<void> {
    co_await clock.sleep(1s);
    for (const int port : {1, 2, 3}) set_port(port);
    co_await async::forever();
  };
  clock.run(loop, async::race(read(), write()));
  EXPECT_FALSE(settings->poll());
}

TEST_F(Watchers, AnInvalidModelConfigIsNeverDelivered) {
  const JsonObject invalid{{"num-provision-workers", "many"}};
  put(model::ModelConfig{invalid, invalid});
  take_changes();
  const auto settings = model_config(*hub, "");
  EXPECT_FALSE(settings->poll());

  put(model::ModelConfig{invalid, {{"num-provision-workers", 2}}});
  publish();
  EXPECT_EQ(settings->poll().value().at("num-provision-workers"), 2);
  put(model::ModelConfig{invalid, invalid});
  publish();
  EXPECT_FALSE(settings->poll());
}

TEST_F(Watchers, AChangeWakesOnlyItsOwn) {
  const std::vector<wire::WatchRequest> requests{asking("unit", "web/0"),
                                                 asking("unit", "web/1"),
                                                 asking("units"),
                                                 asking("config", "web"),
                                                 asking("config", "db"),
                                                 asking("ports"),
                                                 asking("cleanups"),
                                                 asking("min-units"),
                                                 asking("relation-units", "db/0", web_db),
                                                 asking("relation-units", "web/1", web_db),
                                                 asking("relation-scope", "db/0", web_db),
                                                 asking("relation-units", "logs/1", web_logs),
                                                 asking("machine-units", "2")};
  const auto woken_by = [&](const std::function<void()>& change) {
    std::vector<std::unique_ptr<Subscriber>> all;
    for (const auto& request : requests)
      all.emplace_back(open_named(*hub, request, ""))->take_json();
    change();
    publish();
    model::Names woken;
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (all[index]->has_event())
        woken.push_back(requests[index].kind + ":" + requests[index].subject);
    }
    return join(woken, " ");
  };
  const model::Commit writes{.unit = "web/0", .id = "a", .bags = {{web_db, {}}, {web_logs, {}}}};
  const wire::uniter::SetStatus status{.unit = "web/0", .current = "active"};
  EXPECT_EQ(woken_by([&] { set_port(1); }), "config:web");
  EXPECT_EQ(woken_by([&] { set_port(1); }), "");
  EXPECT_EQ(woken_by([&] { run(model::set_workload_status, status); }), "");
  EXPECT_EQ(woken_by([&] { run(model::commit_hook, writes, model::secrets_key); }),
            "relation-units:db/0");
  EXPECT_EQ(woken_by([&] { run(model::destroy_unit, "web/0", false, model::sparing_storage); }),
            "unit:web/0 units:");
}

TEST_F(Watchers, AUnitHearsOfWhatItsViewShowsAndNotOfOtherApplications) {
  const auto watcher = unit_surroundings(*hub, "web/1", "");
  watcher->poll();
  const auto is_woken = [&] {
    publish();
    return watcher->poll().has_value();
  };
  const wire::Bag data{{"key", "dmFsdWU="}};
  const std::string id = "0123456789abcdefghij";

  set_port(1);
  EXPECT_TRUE(is_woken());
  run(model::set_leader_settings, wire::uniter::SetLeaderSettings{"web/0", data});
  EXPECT_TRUE(is_woken());
  commit({.unit = "db/0", .application_bags = {{web_db, data}}});
  EXPECT_TRUE(is_woken());
  run(model::set_paused, wire::client::Pause{});
  EXPECT_TRUE(is_woken());

  refresh(model::later_charm("db"));
  commit({.unit = "db/0", .secrets = {{id, {.id = id, .owner = "db", .content = data}}}});
  run(model::set_workload_version, wire::uniter::About{"web/0", "1.0"});
  EXPECT_FALSE(is_woken());
  commit({.unit = "db/0", .secrets = {{id, {.id = id, .granted = {{"web", web_db}}}}}});
  EXPECT_TRUE(is_woken());
}

TEST_F(Watchers, OneThatEndsSaysWhy) {
  const auto earlier = cleanups(*hub, "worker");
  hub->close(Error(ErrorKind::disconnected, "moved"));
  EXPECT_EQ(test::error_of([&] { earlier->poll(); }).message(), "moved");
  EXPECT_EQ(test::error_of([&] { cleanups(*hub, "worker")->poll(); }).message(), "moved");
  EXPECT_EQ(standing(), Standing::absent);
}

TEST_F(Watchers, OneThatEndsForNoReasonIsABug) {
  const auto orphan = cleanups(*hub, "worker");
  hub.reset();
  EXPECT_EQ(loop.run(test::error_of(orphan->next())).kind(), ErrorKind::internal);
}

TEST_F(Watchers, AnUnknownKindIsNotSupported) {
  const Error error = test::error_of([&] { open_named(*hub, asking("machnes"), ""); });
  EXPECT_EQ(error.kind(), ErrorKind::not_supported);
  EXPECT_THAT(error.hint(), testing::HasSubstr("machines"));
}

TEST_F(Watchers, APartyIsBusyWhileAnEventIsPendingOrUnacknowledged) {
  auto settings = config(*hub, "web", "worker");
  settings->acknowledge();
  EXPECT_EQ(standing(), Standing::busy);
  settings->poll();
  EXPECT_EQ(standing(), Standing::busy);
  settings->acknowledge();
  EXPECT_EQ(standing(), Standing::idle);

  set_port(1);
  EXPECT_TRUE(hub->ledger().anyone_busy());
  set_port(80);  // Back as it was, so nothing is owed.
  EXPECT_FALSE(hub->ledger().anyone_busy());

  set_port(1);
  settings = nullptr;
  EXPECT_EQ(standing(), Standing::absent);
  EXPECT_FALSE(hub->ledger().anyone_busy());
}

TEST_F(Watchers, AnActivityKeepsAPartyBusyUntilItAcknowledges) {
  const auto users_own = cleanups(*hub, "");
  const auto watcher = cleanups(*hub, "worker");
  watcher->poll();
  watcher->acknowledge();
  hub->ledger().set_activity("worker", "running install hook");
  EXPECT_EQ(standing(), Standing::busy);
  watcher->acknowledge();
  EXPECT_EQ(hub->ledger().activity("worker"), "");
  EXPECT_FALSE(hub->ledger().anyone_busy());
  EXPECT_EQ(hub->ledger().present(), 1);
}

TEST_F(Watchers, DismissingAPartyEndsAllItsWatchersAndNoOthers) {
  const auto first = cleanups(*hub, "worker");
  const auto second = config(*hub, "web", "worker");
  const auto other = cleanups(*hub, "other");
  hub->ledger().dismiss("worker", Error(ErrorKind::terminate, "dead"));
  set_port(1);
  EXPECT_EQ(test::error_of([&] { first->poll(); }).kind(), ErrorKind::terminate);
  EXPECT_EQ(test::error_of([&] { second->poll(); }).kind(), ErrorKind::terminate);
  EXPECT_EQ(standing(), Standing::absent);
  EXPECT_TRUE(other->poll());
}

}  // namespace
}  // namespace drover::watch
