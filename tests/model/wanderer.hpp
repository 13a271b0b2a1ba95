#pragma once

#include <random>

#include "base/digest.hpp"
#include "model/model_config.hpp"
#include "model/rules/healing.hpp"
#include "model/rules/leadership.hpp"
#include "model/rules/pausing.hpp"
#include "model/rules/releases.hpp"
#include "model/rules/secrets.hpp"
#include "model/rules/storage.hpp"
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
      if (one_in(4)) return operate();
      one_in(3) ? remove() : add_or_change();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::limit || error.kind() == ErrorKind::internal) throw;
    }
  }

 private:
  std::string any_of(const Names& names) { return names.empty() ? "" : names[roll(names.size())]; }

  std::string any_application() {
    return any_of({"web", "web", "db", "db", "files", "logs", "audit"});
  }

  wire::Bag any_settings() { return {{"port", std::to_string(80 + roll(3))}}; }

  void add_or_change() {
    const std::string name = any_application();
    const Names placement{one_in(2) ? "new" : any_of(bench_.names<Machine>())};
    switch (roll(8)) {
      case 0:
        return bench_.deploy(name, roll(3));
      case 1:
        return bench_.run(add_units, AddUnits{.application = name, .machines = placement}, 0);
      case 2:
        return bench_.run(add_one_machine);
      case 3:
      case 4:
        return bench_.run(add_relation, name, any_application());
      case 5:
        return bench_.run(update_application, UpdateApplication{.application = name,
                                                                .config = {{"port", roll(3)}},
                                                                .exposed = one_in(2),
                                                                .is_protected = one_in(4),
                                                                .batch = roll(2)});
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

  /// What a user does to a model that is running.
  void operate() {
    namespace client = wire::client;
    const std::string name = any_application();
    const std::string storage = any_of(bench_.names<Storage>());
    switch (roll(8)) {
      case 0:
      case 1:
        return bench_.refresh(one_in(3) ? sample_charm(name) : later_charm(name), roll(3));
      case 2:
        return bench_.run(roll_back, client::Rollback{.application = name, .of_charm = one_in(2)});
      case 3:
        return bench_.run(set_paused, client::Pause{one_in(3) ? "" : name, one_in(3)});
      case 4:
        return bench_.run(replace_machine, client::Remove{.name = any_of(bench_.names<Machine>()),
                                                          .destroys_storage = one_in(2)});
      case 5:
        return bench_.run(add_units, AddUnits{.application = "files", .storage = {storage}}, 0);
      case 6:
        if (one_in(2)) return bench_.run(destroy_storage, storage, one_in(2));
        return bench_.run(change_storage, client::ChangeStorage{.storage = storage});
      default:
        return bench_.run(add_resource, Resource{.application = name,
                                                 .name = "jar",
                                                 .blob = std::to_string(bench_.now),
                                                 .chunks = 1});
    }
  }

  void remove() {
    const bool force = one_in(3);
    const bool with_storage = one_in(2);
    const std::string name = any_application();
    if (one_in(40)) return bench_.run(destroy_contents, force, with_storage);
    if (one_in(6)) return bench_.run(destroy_application, name, force, with_storage);
    if (one_in(4)) {
      return bench_.run(destroy_machine, any_of(bench_.names<Machine>()), force, with_storage);
    }
    if (one_in(2)) return bench_.run(destroy_relation, name, any_application(), force);
    bench_.run(destroy_unit, any_of(bench_.names<Unit>()), force, with_storage);
  }

  void work() {
    bench_.run(clean_up_step, any_of(bench_.names<Cleanup>()));
    if (one_in(2)) bench_.run(restore_min_units, any_application());
    for (const std::string& name : bench_.names<Rollout>()) {
      if (one_in(2)) bench_.run(advance_rollout, name);
    }
    for (const std::string& name : bench_.in(group::vacant_leaderships)) {
      if (one_in(2)) bench_.run(pass_leadership_on, name);
    }
    bench_.run(heal, any_of(bench_.in(group::ended_machines)));
    bench_.run(remove_doomed_storage, any_of(bench_.names<Storage>()));
    tend_machine(any_of(bench_.names<Machine>()));
  }

  void tend_machine(const std::string& machine) {
    if (machine.empty()) return;
    if (bench_.life<Machine>(machine) == "dead") return bench_.run(remove_dead_machine, machine);
    if (one_in(12)) return bench_.run(note_ended, Names{machine}, 0);
    if (bench_.life<Machine>(machine) == "alive") return bench_.start(machine);
    bench_.run(ensure_machine_dead, machine);
  }

  void act_as_agent() {
    const Ref<Unit> unit = bench_.state.find<Unit>(any_of(bench_.names<Unit>()));
    if (!unit || bench_.state.get<Machine>(unit->machine).fate != Fate::running) return;
    if (unit->life == Life::dead) return bench_.run(remove_dead_unit, unit->name);
    if (bench_.life<Machine>(unit->machine) == "alive" && one_in(2)) bench_.start(unit->machine);
    bench_.run(resign, unit->name);
    for (const auto& relation :
         bench_.state.records<Relation>(group::relations_of(unit->application))) {
      if (!one_in(3)) act_in_relation(*unit, *relation);
    }
    use_storage(*unit);
    bench_.run(ensure_unit_dead, unit->name);
  }

  void act_in_relation(const Unit& unit, const Relation& relation) {
    const bool stays = unit.life == Life::alive && relation.life == Life::alive;
    bench_.run(stays ? enter_scope : leave_scope, unit.name, relation.id);
    const int port = 80 + roll(3);
    bench_.commit({.unit = unit.name,
                   .bags = {{relation.id, any_settings()}},
                   .openings = wire::uniter::Openings{{{port, port}, ""}},
                   .state = any_settings(),
                   .application_bags = {{relation.id, any_settings()}}});
    if (one_in(4)) use_secret(unit, relation);
  }

  void use_storage(const Unit& unit) {
    for (const auto& held : bench_.state.records<Storage>(group::storage_of(unit.name))) {
      if (held->is_detaching) bench_.run(release_storage, unit.name, held->id);
    }
    if (one_in(4)) bench_.commit({.unit = unit.name, .new_storage = {{"scratch", 1}}});
  }

  /// Adds or changes one, which it may have no right to. Then it reads that one, if it may.
  void use_secret(const Unit& unit, const Relation& relation) {
    const std::string& reader = relation.side_facing(unit.application).application;
    wire::SecretChange change{.id = any_of(bench_.names<Secret>()),
                              .content = wire::Bag{{"key", to_base64(std::to_string(roll(3)))}},
                              .granted = {{.reader = reader, .relation = relation.id}},
                              .is_removed = one_in(8)};
    if (change.id.empty() || one_in(4)) {
      change.id = fmt::format("{:020}", bench_.now);
      change.owner = one_in(2) ? unit.name : unit.application;
    }
    bench_.commit({.unit = unit.name, .secrets = {{change.id, change}}});
    try {
      const wire::uniter::ReadSecret request{.unit = unit.name, .id = change.id, .refresh = true};
      bench_.run(read_secret, request, secrets_key);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::denied && error.kind() != ErrorKind::not_found) throw;
    }
  }

  Workbench& bench_;
  std::mt19937 dice_;
};

}  // namespace drover::model
