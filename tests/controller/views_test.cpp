#include "controller/scene_fixture.hpp"
#include "controller/views/news.hpp"
#include "controller/views/status.hpp"
#include "controller/workers/firewall_rules.hpp"
#include "controller/workers/sweeper.hpp"
#include "model/model_config.hpp"
#include "model/rules/healing.hpp"

namespace drover::controller {
namespace {

class Views : public SceneFixture {
 protected:
  void open_ports(const std::string& unit, const std::vector<int>& ports) {
    wire::uniter::Openings openings;
    for (const int port : ports) openings.insert({{port, port}, ""});
    commit({.unit = unit, .openings = openings});
  }

  void expose(const std::string& name, bool exposed,
              const std::vector<std::string>& networks = {}) {
    run(model::update_application,
        model::UpdateApplication{.application = name, .exposed = exposed, .exposed_to = networks});
  }

  provider::Instance instance_of(const std::string& machine) const {
    return {.id = "i-" + machine, .tag = {machine, state.get<model::Machine>(machine).nonce}};
  }
};

TEST_F(Views, APortIsOpenWhileAnyExposedUnitOnTheMachineHasIt) {
  const provider::Firewall http{.admitted = {{{80, 80}, wire::everywhere()}}};
  const provider::Firewall both{
      .admitted = {{{80, 80}, wire::everywhere()}, {{443, 443}, wire::everywhere()}}};
  open_ports("web/0", {80, 443});
  open_ports("logs/0", {80});
  EXPECT_EQ(wanted_firewall(state, "0"), provider::Firewall{});
  expose("web", true);
  expose("logs", true);
  EXPECT_EQ(wanted_firewall(state, "0"), both);
  EXPECT_EQ(wanted_firewall(state, "1"), provider::Firewall{});
  open_ports("web/0", {});
  EXPECT_EQ(wanted_firewall(state, "0"), http);
  expose("logs", false);
  EXPECT_EQ(wanted_firewall(state, "0"), provider::Firewall{});
}

TEST_F(Views, ASharedPortAdmitsTheNetworksOfEachExposedApplication) {
  const auto sources = [&] { return wanted_firewall(state, "0").admitted.at({80, 80}); };
  open_ports("web/0", {80});
  open_ports("logs/0", {80});
  expose("web", true, {"192.0.2.0/24"});
  EXPECT_EQ(sources(), wire::Networks{"192.0.2.0/24"});
  expose("logs", true, {"2001:DB8::1"});
  EXPECT_EQ(sources(), (wire::Networks{"192.0.2.0/24", "2001:db8::1/128"}));
  expose("logs", false);
  expose("web", true);
  EXPECT_EQ(sources(), wire::everywhere());
}

TEST_F(Views, ATableGuardsWhatIsOpenedWhetherExposedOrNot) {
  EXPECT_EQ(wanted_table(state, "0", {"192.0.2.7"}), provider::Firewall{});
  open_ports("web/0", {80});
  EXPECT_EQ(wanted_table(state, "0", {"192.0.2.7"}),
            (provider::Firewall{.guarded = {{80, 80}}, .peers = {"192.0.2.7"}}));
}

TEST_F(Views, AStrayProvesARewindOnlyIfItsNumberWasNeverOrTwiceGivenOut) {
  const provider::Instance leftover = instance_of("2");
  run(model::destroy_machine, "2", true, model::sparing_storage);
  wind_down();
  const std::vector<std::tuple<provider::Instance, bool, std::optional<int>>> table{
      {instance_of("0"), false, {}},
      {{.id = "foreign", .tag = {"web", "n"}}, false, {}},
      {leftover, true, {}},
      {{.id = "newer", .tag = {"3", "n"}}, true, 3},
      {{.id = "twin", .tag = {"1", "n"}}, true, 1},
  };
  for (const auto& [instance, is_stray, unissued] : table) {
    const Strays strays = strays_among({instance}, state);
    EXPECT_EQ(strays.instances, is_stray ? Names{instance.id} : Names{});
    EXPECT_EQ(strays.highest_unissued, unissued) << instance.id;
  }
}

TEST_F(Views, ARewindShowsInStatusAndNewMachinesKeepClearOfIt) {
  run(model::record_rewind, 7);
  run(model::add_one_machine);
  EXPECT_EQ(names<model::Machine>().back(), "8");
  EXPECT_THAT(status_of(scene(), "", provider::Guard::own).notes.at(0),
              testing::HasSubstr("accept-rewind"));
}

TEST_F(Views, WhateverKeepsTheModelFromBeingSettledIsNamed) {
  EXPECT_EQ(obstacles(), Names{});
  hub.ledger().set_activity(party::uniter("db/0"), "running install hook");
  EXPECT_EQ(obstacles(), Names{"db/0 is running install hook"});
  arrive(party::uniter("db/0"));
  parties.erase(party::machiner("2"));
  parties.erase(party::uniter("db/0"));
  EXPECT_EQ(obstacles(), (Names{"machine 2 has lost its agent", "db/0 is waiting for machine 2"}));
}

TEST_F(Views, NoPartyMayBeMissing) {
  for (const std::string& name : keys_of(parties)) {
    parties.erase(name);
    EXPECT_EQ(obstacles().size(), 1) << name;
    arrive(name);
  }
}

TEST_F(Views, AHookIsGivenUpOnAfterThreeFailuresOrOneThatIsNotRetried) {
  fail_hook("db/0", 2);
  EXPECT_EQ(obstacles(), Names{"db/0 has failed its start hook 2 times"});
  EXPECT_TRUE(lasting_failures(scene()).empty());
  fail_hook("db/0", 3);
  EXPECT_EQ(lasting_failures(scene()).at(0).output, "no disk");

  fail_hook("db/0", 1);
  run(model::set_model_config, JsonObject{{"automatically-retry-hooks", "false"}});
  EXPECT_EQ(lasting_failures(scene()).size(), 1);
  hub.ledger().set_activity(party::uniter("db/0"), "running start hook");
  EXPECT_TRUE(lasting_failures(scene()).empty());
}

TEST_F(Views, AFailedHookIsNoVerdictWhileItsUnitIsBeingForcedOut) {
  fail_hook("db/0", 3);
  run(model::destroy_contents, true, model::sparing_storage);
  EXPECT_TRUE(lasting_failures(scene()).empty());
}

TEST_F(Views, AMachineThatCannotStartShowsWhy) {
  run(model::add_one_machine);
  EXPECT_EQ(obstacles(), Names{"machine 3 is being started"});
  for (int failures = 0; failures < 3; ++failures) run(model::record_provider_error, "3", "quota");
  EXPECT_EQ(lasting_failures(scene()).at(0).output, "quota");
  EXPECT_EQ(status_of(scene(), "", provider::Guard::own).machines.at(3).instance.current,
            "provisioning error");

  // That says nothing of whether it can be stopped.
  run(model::destroy_machine, "3", false, model::sparing_storage);
  EXPECT_THAT(lasting_failures(scene()), testing::IsEmpty());
}

TEST_F(Views, AnApplicationHasItsWorstUnitsStatusAndAnErrorOnlyCoversIt) {
  const auto web = [&] {
    return status_of(scene(), "", provider::Guard::own).applications.at(2).status;
  };
  run(model::set_workload_status, wire::uniter::SetStatus{.unit = "web/0", .current = "active"});
  EXPECT_EQ(web().current, "active");
  run(model::set_workload_status, wire::uniter::SetStatus{.unit = "web/1", .current = "blocked"});
  fail_hook("web/1", 1);
  EXPECT_EQ(web().message, "hook failed: \"start\"");
  run(model::set_failure, wire::uniter::SetFailure{.unit = "web/1"});
  EXPECT_EQ(web().current, "blocked");
}

TEST_F(Views, ALostAgentShowsOnItsMachineAndUnits) {
  parties.erase(party::machiner("2"));
  parties.erase(party::uniter("db/0"));
  const wire::ModelStatus status = status_of(scene(), "", provider::Guard::own);
  EXPECT_EQ(status.machines.at(1).agent.current, "started");
  EXPECT_EQ(status.machines.at(2).agent.current, "down");
  EXPECT_EQ(status.applications.at(0).units.at(0).agent.current, "lost");
}

TEST_F(Views, WhatTheLeaderSaysOfItsApplicationStands) {
  set_status("web/1", "blocked");
  run(model::set_workload_status,
      wire::uniter::SetStatus{.unit = "web/0", .current = "active", .of_application = true});
  run(model::set_workload_version, wire::uniter::About{"web/1", "1.2"});
  const wire::ApplicationStatus web =
      status_of(scene(), "", provider::Guard::own).applications.at(2);
  EXPECT_EQ(web.status.current, "active");
  EXPECT_EQ(web.version, "1.2");
  EXPECT_TRUE(web.units.at(0).is_leader);
  EXPECT_FALSE(web.units.at(1).is_leader);
}

TEST_F(Views, ACancelledHookIsGivenUpOnAtOnce) {
  const wire::HookFailure cancelled{.hook = "install", .attempts = 1, .is_cancelled = true};
  run(model::set_failure, wire::uniter::SetFailure{"db/0", cancelled});
  EXPECT_EQ(lasting_failures(scene()).at(0).reason, "had its install hook cancelled");
}

TEST_F(Views, HaltedHealingShowsInStatusAndEndsAWait) {
  run(model::note_ended, Names{"0", "1", "2"}, 0);
  const wire::ModelStatus status = status_of(scene(), "", provider::Guard::own);
  EXPECT_EQ(status.machines.at(0).instance.current, "ended");
  EXPECT_THAT(status.notes.at(0), testing::HasSubstr("healing is halted"));
  EXPECT_EQ(lasting_failures(scene()).size(), 3);
}

TEST_F(Views, ChangesReadAsProgress) {
  expose("web", true);
  fail_hook("db/0", 2);
  run(model::destroy_unit, "db/0", false, model::sparing_storage);
  Names lines;
  for (const model::Change& change : take_changes()) {
    if (const auto news = news_of(change)) lines.push_back(news->entity + " " + news->text);
  }
  EXPECT_EQ(lines, (Names{"web exposed", "db/0 error: hook failed: \"start\" (attempt 2)",
                          "db/0 being removed"}));
}

}  // namespace
}  // namespace drover::controller
