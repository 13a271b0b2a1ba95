#pragma once

#include <list>
#include <unordered_map>

#include "model/state.hpp"
#include "watch/ledger.hpp"

namespace drover::watch {

class Subscriber;

/// Hands each committed change to the watchers of its own topics, and to no others. A topic is a
/// record's path, or the name of a group that the record was or is in.
class Hub {
 public:
  explicit Hub(const model::State& state) : state_(state) {}
  Hub(const Hub&) = delete;
  Hub& operator=(const Hub&) = delete;
  ~Hub();

  const model::State& state() const { return state_; }
  Ledger& ledger() { return ledger_; }
  const Ledger& ledger() const { return ledger_; }

  /// The state must show these changes already.
  void publish(const std::vector<model::Change>& changes);

  /// Ends every watcher, and every later one, with this reason.
  void close(const Error& reason);

 private:
  friend Subscriber;
  using Topics = std::unordered_map<std::string, std::list<Subscriber*>>;

  const model::State& state_;
  Ledger ledger_;
  Topics topics_;
  std::optional<Error> closed_;
};

/// The part of a watcher that does not depend on its kind.
class Subscriber : public api::Source {
 public:
  /// A change is absorbed once for each topic that it falls under. `party` owes the work that the
  /// events cause.
  Subscriber(Hub& hub, const std::vector<std::string>& topics, const std::string& party);
  Subscriber(const Subscriber&) = delete;
  Subscriber& operator=(const Subscriber&) = delete;
  ~Subscriber() override { leave(); }

  void acknowledge() override;

 protected:
  virtual void absorb(const model::Change& change) = 0;

  /// An event is being handed to the reader, who now owes its work.
  void note_delivery();

 private:
  friend Hub;

  void hear(const model::Change& change);
  void leave();

  Hub* hub_;
  std::vector<std::pair<Hub::Topics::value_type*, std::list<Subscriber*>::iterator>> places_;
  Ledger::Duty duty_;
  bool owes_work_ = true;  ///< From the start, so that a party counts as busy while it sets up.
};

}  // namespace drover::watch
