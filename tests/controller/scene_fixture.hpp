#pragma once

#include "controller/views/parties.hpp"
#include "controller/views/settled.hpp"
#include "model/workbench.hpp"
#include "watch/kinds.hpp"

namespace drover::controller {

using model::Names;

/// The shop, with every party present and idle.
class SceneFixture : public testing::Test, protected model::Workbench {
 protected:
  SceneFixture() {
    build_shop();
    all_arrive();
  }

  void all_arrive() {
    for (const char* worker : party::of_controller) arrive(worker);
    for (const std::string& unit : names<model::Unit>()) arrive(party::uniter(unit));
    for (const std::string& machine : names<model::Machine>()) {
      arrive(party::machiner(machine));
      arrive(party::deployer(machine));
    }
  }

  void arrive(const std::string& name) {
    const auto& watcher = parties[name] = watch::cleanups(hub, name);
    watcher->poll();
    watcher->acknowledge();
  }

  Scene scene() const {
    return {state, hub.ledger(), since, troubles, [](const std::string&) { return "output"; }};
  }

  Names obstacles() const {
    Names lines;
    for (const auto& each : obstacles_in(scene())) lines.push_back(each.entity + " " + each.reason);
    EXPECT_EQ(is_settled(scene()), lines.empty());
    return lines;
  }

  void fail_hook(const std::string& unit, int attempts) {
    run(model::set_failure,
        wire::uniter::SetFailure{unit, wire::HookFailure{"start", attempts, "no disk"}});
  }

  void set_status(const std::string& unit, const std::string& current,
                  const std::string& message = "") {
    run(model::set_workload_status, wire::uniter::SetStatus{unit, current, message});
  }

  void set_activity(const std::string& unit, const std::string& activity) {
    hub.ledger().set_activity(party::uniter(unit), activity);
  }

  watch::Hub hub{state};
  std::map<std::string, watch::Watch<watch::NotifyMerge>> parties;
  std::unordered_map<std::string, Timestamp> since;
  std::map<std::string, std::string> troubles;
};

}  // namespace drover::controller
