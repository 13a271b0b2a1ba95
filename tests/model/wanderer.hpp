#pragma once

#include <random>

#include "model/model_config.hpp"
#include "model/workbench.hpp"

namespace drover::model {

/// Does to a model whatever users, agents and workers might, in an order that a seed decides.
class Wanderer {
 public:
  Wanderer(Workbench& bench, unsigned seed) : bench_(bench), dice_(seed) {}

  int roll(std::size_t sides) { return static_cast<int>(dice_() % sides); }
  bool one_in(std::size_t sides) { return roll(sides) == 0; }

  /// A user's request may be refused. An agent's or a worker's must not be.
  void step() {
    if (one_in(5)) return work();
    if (!one_in(3)) return act_as_agent();
    try {
      one_in(3) ? remove() : add_or_change();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::limit || error.kind() == ErrorKind::internal) throw;
    }
  }

 private:
  std::string any_of(const Names& names) { return names.empty() ? "" : names[roll(names.size())]; }
  std::string any_application() { return any_of({"web", "web", "db", "db", "logs", "audit"}); }

  void add_or_change() {
    const std::string name = any_application();
    const Names placement{one_in(2) ? "new" : any_of(bench_.names<Machine>())};
    switch (roll(8)) {
      case 0:
        return bench_.deploy(name, roll(3));
      case 1:
        return bench_.run(add_units, AddUnits{name, 1, placement}, 0);
      case 2:
        return bench_.run(add_machine);
      case 3:
      case 4:
        return bench_.run(add_relation, name, any_application());
      case 5:
        return bench_.run(update_application,
                          UpdateApplication{name, {{"port", roll(3)}}, one_in(2), {}, one_in(4)});
      case 6:
        return bench_.run(update_application,
                          UpdateApplication{.application = name, .min_units = roll(4)});
      default:
        return change_model_config();
    }
  }

  void change_model_config() {
    const JsonObject values{{"num-provision-workers", roll(4)}};
    if (one_in(2)) return bench_.run(set_model_config, values);
    // As an edit of the store would, with no check. 0 workers is not valid.
    bench_.put(ModelConfig{values, bench_.state.get<ModelConfig>(only).last_good});
  }

  void remove() {
    const bool force = one_in(3);
    const std::string name = any_application();
    if (one_in(40)) return bench_.run(destroy_contents, force);
    if (one_in(6)) return bench_.run(destroy_application, name, force);
    if (one_in(4)) return bench_.run(destroy_machine, any_of(bench_.names<Machine>()), force);
    if (one_in(2)) return bench_.run(destroy_relation, name, any_application(), force);
    bench_.run(destroy_unit, any_of(bench_.names<Unit>()), force);
  }

  void work() {
    bench_.run(clean_up_step, any_of(bench_.names<Cleanup>()));
    if (one_in(2)) bench_.run(restore_min_units, any_application());
    const std::string machine = any_of(bench_.names<Machine>());
    if (machine.empty()) return;
    if (bench_.life<Machine>(machine) == "dead") return bench_.run(remove_dead_machine, machine);
    if (bench_.life<Machine>(machine) == "alive") return bench_.start(machine);
    bench_.run(ensure_machine_dead, machine);
  }

  void act_as_agent() {
    const Ref<Unit> unit = bench_.state.find<Unit>(any_of(bench_.names<Unit>()));
    if (!unit) return;
    if (unit->life == Life::dead) return bench_.run(remove_dead_unit, unit->name);
    if (bench_.life<Machine>(unit->machine) == "alive" && one_in(2)) bench_.start(unit->machine);
    for (const auto& relation :
         bench_.state.records<Relation>(group::relations_of(unit->application))) {
      if (one_in(3)) continue;
      const bool stays = unit->life == Life::alive && relation->life == Life::alive;
      bench_.run(stays ? enter_scope : leave_scope, unit->name, relation->id);
      const int port = 80 + roll(3);
      bench_.run(commit_hook, Commit{unit->name,
                                     std::to_string(bench_.now),
                                     {{relation->id, {{"port", std::to_string(port)}}}},
                                     wire::uniter::Openings{{{port, port}, ""}}});
    }
    bench_.run(ensure_unit_dead, unit->name);
  }

  Workbench& bench_;
  std::mt19937 dice_;
};

}  // namespace drover::model
