#pragma once

#include <optional>
#include <string>
#include <utility>

#include "async/signal.hpp"

namespace drover::controller::backup {

/// Hands a backup from the call that takes it to those that read it, one piece at a time.
class Spout {
 public:
  Task<void> give(std::string piece) {
    while (piece_) co_await changed_.wait();
    piece_ = std::move(piece);
    changed_.notify();
  }

  Task<std::string> take() {
    while (!piece_) co_await changed_.wait();
    changed_.notify();
    co_return *std::exchange(piece_, std::nullopt);
  }

 private:
  std::optional<std::string> piece_;
  async::Signal changed_;
};

}  // namespace drover::controller::backup
