#include "model/model.hpp"

#include <list>
#include <ranges>

#include "model/layout.hpp"

namespace drover::model {

namespace {

/// A lost connection, to its callers: they cannot know whether their change was written.
Error model_is_closed() {
  return {ErrorKind::disconnected, "the controller has stopped serving this model"};
}

/// A commit that is reported as failed may have been applied. Memory is then behind the store, and
/// must answer nobody: not even a request that seems to change nothing.
Task<void> check_nothing_was_written(store::Store& store, store::Condition head) {
  const std::optional<store::Entry> stored = co_await store.get(head.key);
  if (stored && stored->revision == head.revision) co_return;
  throw Error(ErrorKind::failed, "the store has changed the model, though it reported a failure");
}

}  // namespace

struct Model::Request {
  Rule rule;  ///< Empty once the caller has been cancelled, as it may refer to the caller's locals.
  std::optional<Error> error;
  bool answered = false;
  async::Signal answer;
};

/// The drafts that will share a transaction.
class Model::Batch {
 public:
  /// Takes the draft if it fits beside those already taken.
  bool add(const Draft& draft) {
    std::map<std::string, std::optional<std::string>> own;
    for (const store::Write& write : draft.writes()) own[write.key] = write.value;
    std::size_t bytes = bytes_;
    for (const auto& [path, value] : own) {
      bytes += longest_prefix + path.size() + (value ? value->size() : 0);
    }
    // Strictly less, since the head is written too.
    const bool fits = writes_.size() + own.size() < store::most_operations &&
                      bytes + longest_prefix < store::most_bytes;
    if (!fits) return false;

    bytes_ = bytes;
    for (auto& [path, value] : own) writes_[path] = std::move(value);
    drafts_.push_back(draft);
    return true;
  }

  bool empty() const { return writes_.empty(); }

  void undo() {
    for (Draft& draft : std::views::reverse(drafts_)) draft.undo();
  }

  store::Transaction transaction(const std::string& prefix, store::Revision head) {
    store::Transaction result{.conditions = {{prefix + head_path, head}},
                              .writes = {{prefix + head_path, ""}}};
    for (auto& [path, value] : writes_) result.writes.push_back({prefix + path, std::move(value)});
    return result;
  }

  std::vector<Change> changes() const {
    std::vector<Change> all;
    for (const Draft& draft : drafts_) {
      all.insert(all.end(), draft.changes().begin(), draft.changes().end());
    }
    return all;
  }

 private:
  static constexpr std::size_t longest_prefix = 128;

  std::list<Draft> drafts_;
  std::map<std::string, std::optional<std::string>> writes_;
  std::size_t bytes_ = 0;
};

Task<std::unique_ptr<Model>> Model::open(store::Store& store, async::Clock& clock, Random& random,
                                         std::string uuid) {
  store::Transaction takeover{.writes = {{prefix_of(uuid) + head_path, ""}}};
  const store::Revision head = (co_await store.commit(std::move(takeover))).value();
  auto model =
      std::make_unique<Model>(store, clock, random, co_await load_state(store, uuid), head);
  co_await model->discard_unfinished_uploads();
  co_return model;
}

Model::Model(store::Store& store, async::Clock& clock, Random& random, State state,
             store::Revision head)
    : store_(store),
      clock_(clock),
      random_(random),
      state_(std::move(state)),
      prefix_(prefix_of(state_.info().uuid)),
      head_(head) {}

Task<void> Model::run(Observer observer) {
  try {
    for (;;) {
      while (queue_.empty()) co_await queued_.wait();
      co_await write_batch(observer);
    }
  } catch (...) {
    closed_ = true;
    answer(std::exchange(writing_, {}), model_is_closed());
    answer(std::exchange(queue_, {}), model_is_closed());
    throw;
  }
}

void Model::answer(const Requests& requests, const std::optional<Error>& failure) {
  for (const auto& request : requests) {
    if (failure) request->error = failure;
    request->answered = true;
    request->answer.notify();
  }
}

Task<void> Model::change(Rule rule) {
  if (closed_) throw model_is_closed();
  const auto request = std::make_shared<Request>();
  request->rule = std::move(rule);
  queue_.push_back(request);
  queued_.notify();
  try {
    while (!request->answered) co_await request->answer.wait();
  } catch (...) {
    request->rule = nullptr;
    throw;
  }
  if (request->error) throw Error(*request->error);
}

Task<std::string> Model::read_chunk(std::string blob, int index) {
  std::optional<store::Entry> entry = co_await store_.get(prefix_ + chunk_path(blob, index));
  if (!entry) throw Error(ErrorKind::not_found, "the file has no chunk {}", index);
  co_return std::move(entry->value);
}

void Model::fill(Batch& batch) {
  for (; !queue_.empty(); queue_.pop_front()) {
    Request& request = *queue_.front();
    if (!request.rule) continue;

    Draft draft(state_, clock_.now(), random_);
    try {
      request.rule(draft);
      if (!batch.add(draft)) {
        if (!batch.empty()) return draft.undo();
        throw Error(ErrorKind::limit, "the change is too large for one transaction")
            .with_hint("one change may write {} records and {} KB", store::most_operations - 1,
                       store::most_bytes / 1024);
      }
    } catch (const std::exception&) {
      draft.undo();
      request.error = to_error(std::current_exception());
    }
    // Even a refusal waits for the batch, since it may rest on an earlier rule's writes.
    writing_.push_back(queue_.front());
  }
}

Task<void> Model::write_batch(const Observer& observer) {
  Batch batch;
  fill(batch);
  batch.undo();

  std::optional<Error> failure;
  if (!batch.empty()) {
    auto outcome = co_await async::attempt(store_.commit(batch.transaction(prefix_, head_)));
    if (!outcome.ok()) {
      co_await check_nothing_was_written(store_, {prefix_ + head_path, head_});
      failure = outcome.error();
    } else if (!outcome.value()) {
      throw Error(ErrorKind::refused, "the model was changed by another owner");
    } else {
      head_ = *outcome.value();
      const std::vector<Change> changes = batch.changes();
      for (const Change& change : changes) state_.apply(change);
      observer(changes);
    }
  }

  answer(std::exchange(writing_, {}), failure);
}

Task<void> Model::discard_unfinished_uploads() {
  std::set<std::string> in_use;
  for (const Ref<Charm>& charm : state_.records<Charm>()) in_use.insert(charm->blob);
  for (const Ref<Resource>& resource : state_.records<Resource>()) in_use.insert(resource->blob);

  const std::string blobs = prefix_ + blob_prefix;
  const store::Listing chunks = co_await store_.list(blobs, store::Detail::keys_only);
  for (const store::Entry& chunk : chunks.entries) {
    if (in_use.contains(split(chunk.key.substr(blobs.size()), '/').front())) continue;
    co_await store_.commit({.writes = {{chunk.key, std::nullopt}}});
  }
}

}  // namespace drover::model
