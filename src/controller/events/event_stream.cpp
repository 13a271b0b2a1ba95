#include "controller/events/event_stream.hpp"

#include "base/log.hpp"

namespace drover::controller {
namespace {

using wire::client::EventType;

constexpr std::size_t hooks_in_prefix = 200;
constexpr std::size_t bytes_a_batch = 1024 * 1024;
constexpr std::size_t most_unread_bytes = 32 * bytes_a_batch;

/// A run that would fill a batch comes without its tasks. `History` still has them.
SharedEvent hook_event(wire::HookRun run, Timestamp time) {
  const auto share = [&] {
    return share_event(
        {.time = time, .type = EventType::hook, .name = run.unit, .data = to_json(run)});
  };
  SharedEvent whole = share();
  if (whole->bytes <= bytes_a_batch) return whole;
  run.tasks.clear();
  return share();
}

}  // namespace

class EventStream::Follower final : public api::Source {
 public:
  explicit Follower(EventStream& stream) : stream_(&stream) { stream.followers_.push_back(this); }
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;
  ~Follower() override { leave(); }

  bool keeps_up() const { return reader_.has_value(); }

  bool has_event() const override { return !ending() && (!reader_ || held_ || reader_->ready()); }

  Json take_json() override {
    if (!reader_) reader_.emplace(stream_->join());
    wire::client::Batch<wire::client::Event> batch{.dropped = std::exchange(dropped_, 0)};
    for (std::size_t bytes = 0; hold_next(); held_ = nullptr) {
      bytes += held_->bytes;
      if (bytes > bytes_a_batch && !batch.items.empty()) break;
      if (bytes > wire::largest_message / 2) {
        end(Error(ErrorKind::limit, "an event of '{}' is too large to send", held_->event.name));
        break;
      }
      unread_bytes_ -= std::min(unread_bytes_, held_->bytes);
      batch.items.push_back(held_->event);
    }
    return to_json(batch);
  }

  /// Hears that events were sent. If it has fallen too far behind, it lets go of all that it has
  /// not read, and joins anew when it is next asked.
  void hear(std::size_t bytes) {
    if (!reader_) return;
    wake();
    unread_bytes_ += bytes;
    dropped_ = reader_->take_dropped();
    if (dropped_ == 0 && unread_bytes_ <= most_unread_bytes) return;
    for (; hold_next(); held_ = nullptr) ++dropped_;
    reader_.reset();
    unread_bytes_ = 0;
    ++stream_->drops_;
  }

  void leave() {
    EventStream* stream = std::exchange(stream_, nullptr);
    if (stream == nullptr) return;
    reader_.reset();
    std::erase(stream->followers_, this);
    stream->rest_if_unread();
  }

 private:
  bool hold_next() {
    if (!held_) held_ = reader_->try_next().value_or(nullptr);
    return held_ != nullptr;
  }

  EventStream* stream_;
  std::optional<Broadcaster::Reader> reader_;
  SharedEvent held_;  ///< Read, but too large for the last batch.
  std::size_t unread_bytes_ = 0;
  std::uint64_t dropped_ = 0;
};

EventStream::Live::Live(const Subject& subject)
    : picture(subject.scene(), subject.outline, subject.world.clock.now()),
      broadcaster(subject.world.most_unread_events, async::WhenFull::drop) {
  for (const wire::HookRun& run : subject.newest_hooks(hooks_in_prefix)) {
    newest_hooks.push_back(hook_event(run, run.started + run.duration_ms));
  }
}

EventStream::~EventStream() {
  end_readers(Error(ErrorKind::disconnected, "the model is no longer served"));
}

Task<void> EventStream::run() {
  return async::race(send_when_stirred(), look_over_notes());
}

Task<void> EventStream::send_when_stirred() {
  for (;;) {
    while (!is_stirred_) co_await stirred_.wait();
    try {
      flush();
    } catch (const Error& error) {
      // Those who only look on must never stop the model.
      log_warning("cannot tell a model's events: {}", error.message());
      end_readers(error);
    }
  }
}

/// A provider's caveat can change with nothing to tell of it.
Task<void> EventStream::look_over_notes() {
  for (;;) {
    while (!live_) co_await joined_.wait();
    co_await subject_.world.clock.sleep(5s);
    note_troubles();
  }
}

std::shared_ptr<api::Source> EventStream::follow() {
  return std::make_shared<Follower>(*this);
}

void EventStream::end_readers(const Error& reason) {
  while (!followers_.empty()) {
    followers_.back()->end(reason);
    followers_.back()->leave();
  }
}

void EventStream::note(const std::vector<model::Change>& changes) {
  if (!live_) return;
  for (const model::Change& change : changes) live_->picture.note(change, subject_.state);
  stir();
}

void EventStream::note_party(const std::string& party) {
  if (!live_) return;
  live_->picture.note_party(party, subject_.state);
  stir();
}

void EventStream::note_troubles() {
  if (!live_) return;
  live_->picture.note_model();
  stir();
}

void EventStream::tell(const wire::HookRun& run) {
  if (!live_) return;
  live_->unsent.push_back(hook_event(run, subject_.world.clock.now()));
  live_->newest_hooks.push_back(live_->unsent.back());
  if (live_->newest_hooks.size() > hooks_in_prefix) live_->newest_hooks.pop_front();
  stir();
}

void EventStream::tell(const wire::client::Progress& line) {
  if (!live_) return;
  live_->unsent.push_back(share_event({.time = line.time,
                                       .type = EventType::progress,
                                       .name = line.entity,
                                       .data = to_json(line)}));
  stir();
}

void EventStream::stir() {
  is_stirred_ = true;
  stirred_.notify();
}

void EventStream::flush() {
  is_stirred_ = false;
  if (!live_) return;
  std::vector<SharedEvent> events =
      live_->picture.refresh(subject_.scene(), subject_.world.clock.now());
  std::ranges::move(std::exchange(live_->unsent, {}), std::back_inserter(events));
  if (events.empty()) return;

  std::size_t bytes = 0;
  for (const SharedEvent& event : events) {
    bytes += event->bytes;
    live_->broadcaster.try_send(event);
  }
  for (Follower* follower : followers_) follower->hear(bytes);
  rest_if_unread();
}

EventStream::Broadcaster::Reader EventStream::join() {
  flush();
  if (!live_) live_.emplace(subject_);
  joined_.notify();

  const Timestamp now = subject_.world.clock.now();
  std::vector<SharedEvent> prefix{share_event({.time = now, .type = EventType::reset})};
  std::ranges::move(live_->picture.whole(), std::back_inserter(prefix));
  std::ranges::copy(live_->newest_hooks, std::back_inserter(prefix));
  prefix.push_back(share_event({.time = now, .type = EventType::synced}));
  return live_->broadcaster.join(std::move(prefix));
}

void EventStream::rest_if_unread() {
  if (std::ranges::none_of(followers_, &Follower::keeps_up)) live_.reset();
}

}  // namespace drover::controller
