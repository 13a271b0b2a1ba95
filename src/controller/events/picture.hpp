#pragma once

#include <memory>

#include "controller/views/scene.hpp"
#include "wire/events.hpp"

namespace drover::controller {

/// An event as all readers share it.
struct SizedEvent {
  wire::client::Event event;
  std::size_t bytes = 0;  ///< In JSON.
};
using SharedEvent = std::shared_ptr<const SizedEvent>;

SharedEvent share_event(wire::client::Event event);

/// A model's status as its readers have been told it, an entity at a time. It hears what may have
/// changed, and looks again at that alone.
class Picture {
 public:
  /// Gives the model's `outline_of`.
  using Outline = std::function<wire::ModelStatus()>;

  Picture(const Scene& scene, Outline outline, Timestamp now);

  void note(const model::Change& change, const model::State& state);
  void note_party(const std::string& party, const model::State& state);
  void note_model() { doubt(Type::model, ""); }

  /// Gives the events that bring readers up to the scene.
  std::vector<SharedEvent> refresh(const Scene& scene, Timestamp now);

  /// Every entity as of the last refresh, each after those that it refers to.
  std::vector<SharedEvent> whole() const;

 private:
  using Type = wire::client::EventType;

  void doubt(Type type, const std::string& name) { doubted_[type].insert(name); }
  void note_application(const model::Delta<model::Application>& delta);

  /// Null if it is gone.
  Json look_at(Type type, const std::string& name, const Scene& scene);
  Json look_at_unit(const std::string& name, const Scene& scene);
  wire::Status worst_workload_in(const std::string& application) const;
  std::vector<SharedEvent> refresh_all(Type type, const Scene& scene, Timestamp now);

  Outline outline_;
  std::map<Type, std::map<std::string, SharedEvent, NaturalOrder>> told_;
  std::map<Type, model::Keys> doubted_;
  std::set<std::string> released_;  ///< Applications whose units may have fallen behind.

  std::unordered_map<std::string, wire::Status> workloads_;  ///< By unit.

  /// Units by application and by `rank_from_worst`. No set is empty.
  std::map<std::pair<std::string, std::ptrdiff_t>, model::Keys> ranked_;
};

}  // namespace drover::controller
