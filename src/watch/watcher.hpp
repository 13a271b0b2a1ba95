#pragma once

#include <functional>

#include "watch/hub.hpp"

namespace drover::watch {

/// The generic core: a merge that is fed by the hub and emptied by one reader. It holds at most
/// one event, so a slow reader costs bounded memory and never delays a writer.
template <typename Merge>
class Watcher final : public Subscriber {
 public:
  using Event = Merge::Event;
  using Feed = std::function<void(Merge&, const model::Change&)>;

  /// `merge` has been told the present state.
  Watcher(Hub& hub, const std::vector<std::string>& topics, const std::string& party, Merge merge,
          Feed feed)
      : Subscriber(hub, topics, party), merge_(std::move(merge)), feed_(std::move(feed)) {}

  /// Acknowledges the last event, and waits for another.
  Task<Event> next() {
    acknowledge();
    for (;;) {
      if (std::optional<Event> event = poll()) co_return std::move(*event);
      co_await api::until_any_ready({this});
    }
  }

  /// The pending event, if there is one. Throws the reason if the watcher has ended.
  std::optional<Event> poll() {
    if (ending()) throw Error(*ending());
    if (!has_event()) return std::nullopt;
    note_delivery();
    return merge_.take();
  }

  bool has_event() const override { return merge_.ready(); }
  Json take_json() override { return to_json(poll()); }

 private:
  void absorb(const model::Change& change) override { feed_(merge_, change); }

  Merge merge_;
  Feed feed_;
};

}  // namespace drover::watch
