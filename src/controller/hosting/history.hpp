#pragma once

#include "controller/hosting/log_book.hpp"

namespace drover::controller {

/// A model's hook runs. They are kept, and bounded, as its log is.
class History {
 public:
  explicit History(fs::path path) : book_(std::move(path)) {}

  void add(const wire::HookRun& run) {
    book_.append({{.time = run.started, .entity = run.unit, .message = encode(run)}});
  }

  std::vector<wire::HookRun> read(const wire::client::ReadHistory& request) const {
    std::vector<wire::HookRun> runs;
    for (const wire::LogRecord& record :
         book_.read({.last = request.last, .include = request.include})) {
      runs.push_back(decode<wire::HookRun>(record.message));
    }
    return runs;
  }

  void erase() { book_.erase(); }

 private:
  LogBook book_;
};

}  // namespace drover::controller
