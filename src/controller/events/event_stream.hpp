#pragma once

#include <deque>

#include "api/source.hpp"
#include "async/broadcaster.hpp"
#include "controller/events/picture.hpp"
#include "controller/surroundings.hpp"

namespace drover::controller {

/// A model's events; wire/events.hpp has the contract. While no reader keeps up with it, it holds
/// nothing and does nothing.
class EventStream {
 public:
  /// What it may ask of the model.
  struct Subject {
    const Surroundings& world;
    const model::State& state;
    std::function<Scene()> scene;
    Picture::Outline outline;
    std::function<std::vector<wire::HookRun>(std::size_t count)> newest_hooks;
  };

  explicit EventStream(Subject subject) : subject_(std::move(subject)) {}
  EventStream(const EventStream&) = delete;
  EventStream& operator=(const EventStream&) = delete;
  ~EventStream();

  /// Sends what was noted, once the loop comes round to it. Runs until it is cancelled.
  Task<void> run();

  /// Gives `Batch<Event>`.
  std::shared_ptr<api::Source> follow();
  void end_readers(const Error& reason);

  // What may have changed the status.
  void note(const std::vector<model::Change>& changes);
  void note_party(const std::string& party);
  void note_troubles();

  void tell(const wire::HookRun& run);
  void tell(const wire::client::Progress& line);

  std::size_t readers() const { return followers_.size(); }

  /// How often a reader has fallen too far behind.
  std::uint64_t drops() const { return drops_; }

 private:
  class Follower;
  using Broadcaster = async::Broadcaster<SharedEvent>;

  /// All that is kept for the readers that keep up.
  struct Live {
    explicit Live(const Subject& subject);

    Picture picture;
    std::deque<SharedEvent> newest_hooks;
    std::vector<SharedEvent> unsent;  ///< Hooks and progress.
    Broadcaster broadcaster;
  };

  Task<void> send_when_stirred();
  Task<void> look_over_notes();
  void stir();
  void flush();
  Broadcaster::Reader join();
  void rest_if_unread();

  Subject subject_;
  std::vector<Follower*> followers_;
  std::optional<Live> live_;
  std::uint64_t drops_ = 0;
  bool is_stirred_ = false;
  async::Signal stirred_;
  async::Signal joined_;
};

}  // namespace drover::controller
