#pragma once

#include <array>
#include <deque>

#include "api/channel.hpp"
#include "api/limits.hpp"
#include "async/signal.hpp"

namespace drover::api {

/// Two queues of messages, which either end can close.
struct Line {
  std::array<std::deque<std::string>, 2> to_end;
  bool closed = false;
  bool is_clogged = false;  ///< What end 1 sends is not taken.
  async::Signal changed;

  void close() {
    closed = true;
    changed.notify();
  }
};

class LineEnd final : public Channel {
 public:
  LineEnd(Line& line, int end) : line_(line), end_(end) {}
  ~LineEnd() override { line_.close(); }

  Task<void> handshake() override { co_return; }

  Task<std::string> receive(std::size_t most_bytes) override {
    std::deque<std::string>& inbox = line_.to_end.at(end_);
    while (inbox.empty() && !line_.closed) co_await line_.changed.wait();
    if (inbox.empty()) throw Error(ErrorKind::disconnected, "the line is down");
    std::string message = std::move(inbox.front());
    inbox.pop_front();
    if (message.size() > most_bytes) throw message_too_large(most_bytes);
    co_return message;
  }

  Task<void> send(std::string message) override {
    while (line_.is_clogged && end_ == 1) co_await line_.changed.wait();
    line_.to_end.at(1 - end_).push_back(std::move(message));
    line_.changed.notify();
  }

 private:
  Line& line_;
  int end_;
};

}  // namespace drover::api
