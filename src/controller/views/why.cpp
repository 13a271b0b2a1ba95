#include "controller/views/why.hpp"

#include "controller/views/parties.hpp"
#include "controller/views/rollout.hpp"
#include "model/rules/releases.hpp"
#include "model/rules/storage.hpp"
#include "wire/names.hpp"

namespace drover::controller {
namespace {

using model::Machine;
using model::Relation;
using model::Unit;
using wire::Life;
namespace group = model::group;

/// Each method tells of one thing at `depth`, and of what holds it up below that.
class Explanation {
 public:
  explicit Explanation(const Scene& scene) : scene_(scene), state_(scene.state) {}

  std::vector<Obstacle> of(const std::string& entity) && {
    if (wire::is_machine_id(entity)) {
      machine(state_.get<Machine>(entity), 0);
    } else if (entity.find('/') != std::string::npos) {
      unit(state_.get<Unit>(entity), 0);
    } else {
      application(state_.get<model::Application>(entity), 0);
    }
    return std::move(lines_);
  }

 private:
  void say(Obstacle obstacle, int depth) {
    obstacle.depth = depth;
    lines_.push_back(std::move(obstacle));
  }

  bool is_new(const std::string& entity) { return told_.insert(entity).second; }

  void units(const std::string& of_group, int depth) {
    for (const auto& each : state_.records<Unit>(of_group)) unit(*each, depth);
  }

  void machine(const Machine& record, int depth) {
    const std::string entity = "machine " + record.id;
    if (!is_new(entity)) return;
    if (record.life == Life::dying && !state_.keys(group::units_on(record.id)).empty()) {
      say({.entity = entity, .reason = "is being removed, and waits for its units to go"}, depth);
      units(group::units_on(record.id), ++depth);
    }
    if (record.failures > 0) return say(failed_machine(state_, record), depth);
    if (const auto obstacle = machine_obstacle(scene_, record)) return say(*obstacle, depth);
    const std::vector<std::string> storage =
        model::living_storage(state_, group::storage_on(record.id));
    if (storage.empty() || !state_.keys(group::units_on(record.id)).empty()) return;
    say({.entity = entity,
         .reason = "has no unit, and is kept for the storage " + join(storage, ", "),
         .hint = "`drover remove-storage` destroys that, and `drover add-unit --attach-storage` "
                 "uses it"},
        depth);
  }

  void unit(const Unit& record, int depth) {
    if (!is_new(record.name)) return;
    if (record.life != Life::alive) {
      say({.entity = record.name,
           .reason = "is being removed, and must first run its last hooks",
           .hint = fmt::format("`drover remove-unit {} --force` goes without them", record.name)},
          depth++);
    }
    const auto& report = state_.get<model::Report>(record.name);
    const auto obstacle = report.failure ? failed_hook(report) : unit_obstacle(scene_, record);
    if (obstacle) {
      say(*obstacle, depth);
      machine(state_.get<Machine>(record.machine), depth + 1);
      if (!report.failure) hook_of_neighbour(record, depth + 1);
    } else if (record.life != Life::alive) {
      units(group::subordinates_of(record.name), depth);
    } else {
      own_words(record, report.workload, depth);
    }
    const auto under_way = state_.find<model::Rollout>(record.application);
    if (!under_way || !model::is_behind(state_, record) || depth > 0) return;
    say({.entity = record.name, .reason = "waits for its turn in a rollout"}, depth);
    rollout(*under_way, depth + 1);
  }

  /// Hooks run one at a time on a machine.
  void hook_of_neighbour(const Unit& record, int depth) {
    if (!scene_.ledger.activity(party::uniter(record.name)).empty()) return;
    for (const auto& other : state_.records<Unit>(group::units_on(record.machine))) {
      if (scene_.ledger.activity(party::uniter(other->name)).starts_with("running"))
        unit(*other, depth);
    }
  }

  /// A charm that is waiting or blocked most often lacks a relation, or waits for the other side.
  void own_words(const Unit& record, const wire::Status& status, int depth) {
    if (status.current != "waiting" && status.current != "blocked" &&
        status.current != "maintenance")
      return;
    say({.entity = record.name,
         .reason = fmt::format("says '{}': {}", status.current, status.message)},
        depth);
    if (!is_new("the needs of " + record.application)) return;
    for (const wire::Endpoint& endpoint : state_.charm_of(record).endpoints) {
      if (endpoint.role == wire::Role::requirer) need({record.application, endpoint}, depth + 1);
    }
  }

  void need(const wire::Side& side, int depth) {
    bool is_related = false;
    for (const auto& each : state_.records<Relation>(group::relations_of(side.application))) {
      if (each->side_of(side.application).endpoint.name != side.endpoint.name) continue;
      is_related = true;
      application(state_.get<model::Application>(each->side_facing(side.application).application),
                  depth);
    }
    if (is_related) return;
    say({.entity = side.label(),
         .reason = "is related to nothing",
         .hint = fmt::format("`drover integrate {} APPLICATION` takes one that provides '{}'",
                             side.label(), side.endpoint.interface)},
        depth);
  }

  void relation(const Relation& record, int depth) {
    if (record.life == Life::alive || !is_new("relation " + record.key())) return;
    say({.entity = "relation " + record.label(),
         .reason = "is being removed, and waits for its units to leave it",
         .hint = record.is_peer()
                     ? ""
                     : fmt::format("`drover remove-relation {} --force` goes without them",
                                   record.label())},
        depth);
    for (const auto& member : state_.records<model::Member>(group::members_of(record.id))) {
      unit(state_.get<Unit>(member->unit), depth + 1);
    }
  }

  void rollout(const model::Rollout& record, int depth) {
    say(rollout_obstacle(scene_, record), depth);
    for (const std::string& name : report_on(scene_, record).awaited)
      unit(state_.get<Unit>(name), depth + 1);
  }

  void application(const model::Application& record, int depth) {
    const std::string& name = record.name;
    if (!is_new(name)) return;
    if (record.life != Life::alive) {
      say({.entity = name,
           .reason = "is being removed, and waits for its units and relations to go",
           .hint = fmt::format("`drover remove-application {} --force` waits for neither", name)},
          depth++);
    } else if (state_.keys(group::units_of(name)).empty()) {
      say({.entity = name,
           .reason = "has no units",
           .hint = record.subordinate
                       ? fmt::format("`drover integrate {} APPLICATION` gives it some", name)
                       : fmt::format("`drover add-unit {}` adds one", name)},
          depth);
    }
    if (const auto under_way = state_.find<model::Rollout>(name)) rollout(*under_way, depth);
    if (state_.get<model::Leadership>(name).is_vacant) say(vacancy(name), depth);
    for (const auto& each : state_.records<Unit>(group::units_of(name))) {
      if (!model::is_behind(state_, *each) || each->life != Life::alive) unit(*each, depth);
    }
    for (const auto& each : state_.records<Relation>(group::relations_of(name)))
      relation(*each, depth);
  }

  const Scene& scene_;
  const model::State& state_;
  std::vector<Obstacle> lines_;
  std::set<std::string> told_;
};

}  // namespace

std::vector<Obstacle> explain(const Scene& scene, const std::string& entity) {
  return Explanation(scene).of(entity);
}

}  // namespace drover::controller
