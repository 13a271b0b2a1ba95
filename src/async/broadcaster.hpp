#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "async/signal.hpp"

namespace drover::async {

/// What happens to an event when a reader's queue is full.
enum class WhenFull {
  wait,  ///< The broadcaster waits for the reader.
  drop,  ///< That reader loses the event, and the loss is counted.
};

/// How many events may be sent and not yet distributed.
enum class Incoming {
  short_queue,  ///< 25.
  long_queue,   ///< As many as a reader's queue holds.
};

/// Gives events, in order, to many readers. Watchers are for state; this is for history.
///
/// It needs no task of its own: events move on whenever one is sent, read or no longer awaited.
template <typename Event>
class Broadcaster {
  struct Queue;

 public:
  /// Sees exactly the events sent after it joined. It may outlive the broadcaster.
  class Reader {
   public:
    Reader(Reader&&) noexcept = default;
    ~Reader() { stop(); }

    /// Waits for an event. Gives none once the stream has ended and the queue is read.
    Task<std::optional<Event>> next() {
      while (!ready()) co_await changed().wait();
      co_return try_next();
    }

    std::optional<Event> try_next() {
      if (queue_->events.empty()) return std::nullopt;
      Event event = std::move(queue_->events.front());
      queue_->events.pop_front();
      if (queue_->source != nullptr) queue_->source->distribute();
      return event;
    }

    /// Whether `next` would return at once. `changed` tells when to look again.
    bool ready() const { return !queue_->events.empty() || ended(); }
    Signal& changed() { return queue_->changed; }
    bool ended() const { return queue_->source == nullptr; }

    /// The events lost since the last call. After a loss, a reader should resync.
    std::uint64_t take_dropped() { return std::exchange(queue_->dropped, 0); }

    /// Leaves the stream, which frees a broadcaster that waits for this reader. Repeatable.
    void stop() {
      if (!queue_ || ended()) return;
      Broadcaster* source = std::exchange(queue_->source, nullptr);
      std::erase(source->queues_, queue_);
      queue_->changed.notify();
      source->distribute();
    }

   private:
    friend Broadcaster;
    explicit Reader(std::shared_ptr<Queue> queue) : queue_(std::move(queue)) {}

    std::shared_ptr<Queue> queue_;
  };

  Broadcaster(std::size_t reader_capacity, WhenFull when_full,
              Incoming incoming = Incoming::short_queue)
      : reader_capacity_(std::max<std::size_t>(reader_capacity, 1)),
        incoming_capacity_(incoming == Incoming::short_queue ? 25 : reader_capacity_),
        when_full_(when_full) {}
  Broadcaster(const Broadcaster&) = delete;
  Broadcaster& operator=(const Broadcaster&) = delete;
  ~Broadcaster() { shutdown(); }

  /// The reader gets `prefix` first. Its queue is made large enough for that and one event more.
  Reader join(std::vector<Event> prefix = {}) {
    check_open();
    auto queue = std::make_shared<Queue>();
    queue->source = this;
    queue->next = distributed_ + incoming_.size();
    queue->capacity = std::max(reader_capacity_, prefix.size() + 1);
    queue->events.assign(std::move_iterator(prefix.begin()), std::move_iterator(prefix.end()));
    queues_.push_back(queue);
    return Reader(std::move(queue));
  }

  /// Waits for room in the incoming queue. Senders that wait keep their order.
  Task<void> send(Event event) {
    check_open();
    if (incoming_.size() < incoming_capacity_) {
      incoming_.push_back(std::move(event));
      co_return distribute();
    }
    Sender sender{.event = std::move(event)};
    const auto position = senders_.insert(senders_.end(), &sender);
    try {
      co_await sender.released.wait();
    } catch (...) {
      if (sender.state == Sender::State::waiting) senders_.erase(position);
      throw;
    }
    if (sender.state == Sender::State::refused) throw refusal();
  }

  /// Never waits. Returns false, having dropped the event, if the incoming queue is full.
  bool try_send(Event event) {
    check_open();
    if (incoming_.size() >= incoming_capacity_) return false;
    incoming_.push_back(std::move(event));
    distribute();
    return true;
  }

  /// Distributes what is queued, leaves it readable, and makes later calls fail. A reader that
  /// is full loses the rest, counted.
  void shutdown() {
    shut_down_ = true;
    when_full_ = WhenFull::drop;
    while (!senders_.empty()) release_first_sender(Sender::State::refused);
    distribute();
    for (const auto& queue : std::exchange(queues_, {})) {
      queue->source = nullptr;
      queue->changed.notify();
    }
  }

 private:
  struct Queue {
    Broadcaster* source = nullptr;  ///< None once the stream has ended for this reader.
    std::uint64_t next = 0;         ///< The number of the first event that it is still owed.
    std::size_t capacity = 0;
    std::deque<Event> events;
    std::uint64_t dropped = 0;
    Signal changed;
  };

  /// Its event is taken as soon as there is room. If it had to wake for that, each sender would
  /// hold up the next for a turn of the loop, and readers would get their events one at a time.
  struct Sender {
    enum class State { waiting, taken, refused };
    Event event;
    State state = State::waiting;
    Signal released{};
  };

  static Error refusal() { return {ErrorKind::refused, "the broadcaster has shut down"}; }

  void check_open() const {
    if (shut_down_) throw refusal();
  }

  void release_first_sender(Sender::State state) {
    senders_.front()->state = state;
    senders_.front()->released.notify();
    senders_.pop_front();
  }

  void distribute() {
    while (!incoming_.empty() && offer_to_all(incoming_.front())) {
      incoming_.pop_front();
      ++distributed_;
      if (senders_.empty()) continue;
      incoming_.push_back(std::move(senders_.front()->event));
      release_first_sender(Sender::State::taken);
    }
  }

  /// Returns false if some reader must make room first.
  bool offer_to_all(const Event& event) {
    bool done = true;
    for (const auto& queue : queues_) {
      if (queue->next > distributed_) continue;
      if (queue->events.size() < queue->capacity) {
        queue->events.push_back(event);
        queue->changed.notify();
      } else if (when_full_ == WhenFull::drop) {
        ++queue->dropped;
      } else {
        done = false;
        continue;
      }
      ++queue->next;
    }
    return done;
  }

  std::size_t reader_capacity_;
  std::size_t incoming_capacity_;
  WhenFull when_full_;
  bool shut_down_ = false;
  std::deque<Event> incoming_;
  std::uint64_t distributed_ = 0;
  std::vector<std::shared_ptr<Queue>> queues_;
  std::list<Sender*> senders_;  ///< They wait only while the incoming queue is full.
};

}  // namespace drover::async
