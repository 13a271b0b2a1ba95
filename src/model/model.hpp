#pragma once

#include <deque>
#include <functional>

#include "async/clock.hpp"
#include "model/draft.hpp"

namespace drover::model {

/// One model, as its owner holds it: the state in memory, and the one way to change it.
///
/// Rules run in series. Those that queue up during a write go to the store together, as one
/// transaction. The state only ever shows what is durable: a batch is drafted on it, taken back
/// before anything else can run, and applied again once the store has it.
class Model {
 public:
  using Rule = std::function<void(Draft&)>;
  using Observer = std::function<void(const std::vector<Change>&)>;

  /// Takes the model over, which fences out any earlier owner, and loads it.
  static Task<std::unique_ptr<Model>> open(store::Store& store, async::Clock& clock, Random& random,
                                           std::string uuid);

  Model(store::Store& store, async::Clock& clock, Random& random, State state,
        store::Revision head);

  const State& state() const { return state_; }

  /// Makes the changes that are asked for. `observer` hears of each batch before its callers do.
  /// It ends only with an error: this is no longer the owner.
  Task<void> run(Observer observer);

  /// Returns once the rule's writes are durable. If the rule throws, nothing is written. A rule
  /// may be run again, on a fresh draft, before it is committed.
  Task<void> change(Rule rule);

  /// The same, for a rule that gives a result.
  template <typename Decide>
  Task<std::invoke_result_t<Decide, Draft&>> decide(Decide rule) {
    std::invoke_result_t<Decide, Draft&> result{};
    co_await change([&](Draft& draft) { result = rule(draft); });
    co_return result;
  }

  Task<std::string> read_chunk(std::string blob, int index);

 private:
  struct Request;
  class Batch;
  using Requests = std::deque<std::shared_ptr<Request>>;

  Task<void> write_batch(const Observer& observer);
  void fill(Batch& batch);
  static void answer(const Requests& requests, const std::optional<Error>& failure);
  Task<void> discard_unfinished_uploads();

  store::Store& store_;
  async::Clock& clock_;
  Random& random_;
  State state_;
  std::string prefix_;
  store::Revision head_;
  Requests queue_;
  Requests writing_;
  bool closed_ = false;
  async::Signal queued_;
};

}  // namespace drover::model
