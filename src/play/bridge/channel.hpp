#pragma once

#include <chrono>
#include <functional>

#include "async/task.hpp"
#include "base/files.hpp"
#include "data/loader.hpp"

namespace drover::play::bridge {

/// A socket to one Python process, which ends when this goes.
///
/// A message is four bytes of length, then JSON. A request has an `op`, and its answer a `value`,
/// or an `error` and a `kind`. Python may ask in turn before it answers, and so may drover.
class Channel {
 public:
  /// Gives the answer's value, not encoded. What it throws is raised in Python.
  using Serve = std::function<data::Value(const data::Dict& request)>;
  using ServeLater = std::function<Task<data::Value>(data::Dict request)>;
  using Waited = std::function<void(std::chrono::nanoseconds)>;

  Channel(Descriptor socket, std::shared_ptr<const data::Vault> vault)
      : socket_(std::move(socket)), vault_(std::move(vault)) {}

  /// Blocks. The request's fields are encoded already. `socket`, if given, is passed after it.
  data::Value ask(const data::Dict& request, const Serve& serve, int socket = -1);

  /// The same, while the loop goes on.
  Task<data::Value> ask_later(data::Dict request, ServeLater serve);

  /// `waited` is told how long `ask` blocks for Python, without the time taken to serve it.
  void report_waits(Waited waited) { waited_ = std::move(waited); }

  /// Whether an exchange was cut short, so that no later one could be understood.
  bool is_broken() const { return !socket_; }

 private:
  void send(const data::Dict& message);
  void pass_socket(int socket);
  void receive_some();
  data::Dict wait_for_message();
  std::optional<data::Dict> take_message();

  Descriptor socket_;
  std::shared_ptr<const data::Vault> vault_;
  std::string received_;
  Waited waited_;
};

}  // namespace drover::play::bridge
