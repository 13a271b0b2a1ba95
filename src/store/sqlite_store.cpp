#include "store/sqlite_store.hpp"

#include <condition_variable>
#include <mutex>
#include <span>
#include <thread>

#include "async/loop.hpp"
#include "async/signal.hpp"
#include "store/limits.hpp"
#include "store/tables.hpp"

namespace drover::store {
namespace {

/// One call's turn at the tables. It owns all that it uses, since its caller may be cancelled.
struct Job {
  std::function<void(Tables&)> work;  ///< Runs again if its batch is undone.
  std::exception_ptr error;

  // These two belong to the loop's thread.
  bool done = false;
  async::Signal ended;
};

using Batch = std::vector<std::shared_ptr<Job>>;

/// Tells those who wait for changes how far the store has come.
struct Progress {
  Revision revision = 0;
  async::Signal advanced;
};

/// Runs the jobs with one sync between them, and returns the revision reached; 0 if none worked.
Revision run_jobs(Tables& tables, std::span<const std::shared_ptr<Job>> jobs) {
  Revision reached = 0;
  try {
    tables.atomically([&] {
      for (const auto& job : jobs) job->work(tables);
      reached = tables.revision();
    });
    return reached;
  } catch (const std::exception&) {
    if (jobs.size() == 1) {
      jobs.front()->error = std::current_exception();
      return 0;
    }
  }
  // One write that does not fit on the disk must not fail the calls that came with it.
  reached = 0;
  for (const auto& job : jobs) reached = std::max(reached, run_jobs(tables, {&job, 1}));
  return reached;
}

void announce(const Batch& batch, Revision reached, Progress& progress) {
  for (const auto& job : batch) {
    job->done = true;
    job->ended.notify();
  }
  if (reached <= progress.revision) return;
  progress.revision = reached;
  progress.advanced.notify();
}

/// Turns each call into a job. Where jobs run is left to the two kinds below.
class SqlStore : public Store {
 public:
  Task<std::optional<Entry>> get(std::string key) override {
    return ask([key = std::move(key)](Tables& tables) { return tables.get(key); });
  }

  Task<Listing> list(std::string prefix, Detail detail) override {
    return ask([=](Tables& tables) { return tables.list(prefix, detail); });
  }

  Task<std::optional<Revision>> commit(Transaction transaction) override {
    check_limits(transaction);
    co_return co_await ask([transaction = std::move(transaction)](Tables& tables) {
      return tables.commit(transaction);
    });
  }

  Task<Feed> changes(std::string prefix, Revision after) override {
    for (;;) {
      auto [feed, reached] = co_await ask([=](Tables& tables) {
        return std::pair(tables.changes(prefix, after), tables.revision());
      });
      if (feed.compacted || !feed.changes.empty()) co_return std::move(feed);
      // Moving up keeps the reader of a quiet prefix ahead of compaction.
      after = std::max(after, reached);
      while (progress_->revision <= after) co_await progress_->advanced.wait();
    }
  }

 protected:
  const std::shared_ptr<Progress>& progress() const { return progress_; }

 private:
  virtual void submit(std::shared_ptr<Job> job) = 0;

  template <typename Work, typename Result = std::invoke_result_t<Work, Tables&>>
  Task<Result> ask(Work work) {
    const auto result = std::make_shared<Result>();
    const auto job = std::make_shared<Job>();
    job->work = [result, work = std::move(work)](Tables& tables) { *result = work(tables); };
    submit(job);
    while (!job->done) co_await job->ended.wait();
    if (job->error) std::rethrow_exception(job->error);
    co_return std::move(*result);
  }

  std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
};

class MemoryStore final : public SqlStore {
  void submit(std::shared_ptr<Job> job) override {
    const Batch batch{std::move(job)};
    // Answered later, so that other tasks run meanwhile, as they do with a file.
    async::Loop::current().post([batch, reached = run_jobs(*tables_, batch),
                                 progress = progress()] { announce(batch, reached, *progress); });
  }

  std::unique_ptr<Tables> tables_ = Tables::in_memory();
};

class FileStore final : public SqlStore {
 public:
  explicit FileStore(const fs::path& file) : tables_(Tables::in_file(file)) {}

 private:
  void submit(std::shared_ptr<Job> job) override {
    const std::scoped_lock lock(mutex_);
    // Started here, so that a store may be opened before there is a loop.
    if (!thread_.joinable()) {
      thread_ = std::jthread(std::bind_front(&FileStore::serve, this), &async::Loop::current());
    }
    queue_.push_back(std::move(job));
    queued_.notify_one();
  }

  void serve(const std::stop_token& stop, async::Loop* loop) {
    for (Batch batch = take_queue(stop); !batch.empty(); batch = take_queue(stop)) {
      const Revision reached = run_jobs(*tables_, batch);
      loop->post([batch = std::move(batch), reached, progress = progress()] {
        announce(batch, reached, *progress);
      });
    }
  }

  /// Empty once the store is closing and nothing is left to do.
  Batch take_queue(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    queued_.wait(lock, stop, [this] { return !queue_.empty(); });
    return std::exchange(queue_, {});
  }

  std::unique_ptr<Tables> tables_;
  std::mutex mutex_;  ///< Guards the queue.
  std::condition_variable_any queued_;
  Batch queue_;
  std::jthread thread_;  ///< Last, so that it ends before what it uses.
};

}  // namespace

std::unique_ptr<Store> open_sqlite(const fs::path& file) {
  return std::make_unique<FileStore>(file);
}

std::unique_ptr<Store> open_in_memory() {
  return std::make_unique<MemoryStore>();
}

}  // namespace drover::store
