#include "cli/calls/agent_line.hpp"

#include <deque>

#include "base/digest.hpp"

namespace drover::cli {

/// One command. A read and a write are each in flight for as long as there is something to wait
/// for, so neither side polls.
class AgentLine::Session {
 public:
  using Piece = remote::Conversation::Piece;
  using enum wire::CommandKind;

  Session(AgentLine& line, std::string machine, std::string command, bool may_linger)
      : line_(line),
        machine_(std::move(machine)),
        command_(std::move(command)),
        may_linger_(may_linger) {}

  Task<void> run() {
    const auto outcome = co_await async::attempt(open_and_carry());
    if (outcome.ok()) co_return;
    loss_ = Error(ErrorKind::disconnected, "cannot reach machine {} of model '{}': {}", machine_,
                  line_.model_, outcome.error().message())
                .with_hint("`drover status -m {}` shows the state of its agent", line_.model_);
    news_.notify();
  }

  void write(std::string_view bytes) {
    unsent_ += bytes;
    wishes_.notify();
  }

  void end_input() {
    is_input_ended_ = true;
    wishes_.notify();
  }

  void abandon() {
    is_abandoned_ = true;
    unsent_.clear();
    end_input();
  }

  Task<Piece> next() {
    while (pieces_.empty()) {
      if (loss_) throw Error(*loss_);
      co_await news_.wait();
    }
    Piece piece = std::move(pieces_.front());
    pieces_.pop_front();
    wishes_.notify();
    co_return piece;
  }

 private:
  Task<wire::ExecResult> insist(wire::ExecCommand step) {
    wire::ExecResult result = co_await line_.ask(machine_, std::move(step));
    if (result.failure) throw Error(ErrorKind::failed, "{}", *result.failure);
    co_return result;
  }

  Task<void> open_and_carry() {
    id_ = (co_await insist({.command = std::move(command_), .kind = open_session})).id;
    co_await async::race(take_output(), async::race(send_input(), kill_once_abandoned()));
  }

  Task<void> take_output() {
    for (wire::ExecResult last{.is_running = true}; last.is_running;) {
      while (!pieces_.empty() && !is_abandoned_) co_await wishes_.wait();
      if (is_abandoned_) pieces_.clear();
      last = co_await insist({.command = id_, .kind = read_session});
      if (!last.error.empty())
        pieces_.push_back({.kind = Piece::Kind::error, .bytes = from_base64(last.error)});
      if (!last.output.empty())
        pieces_.push_back({.kind = Piece::Kind::output, .bytes = from_base64(last.output)});
      if (!last.is_running) pieces_.push_back({.status = last.code});
      news_.notify();
    }
  }

  Task<void> send_input() {
    constexpr std::size_t largest_piece = std::size_t{1} << 20;
    for (bool has_more = true; has_more;) {
      while (unsent_.empty() && !is_input_ended_) co_await wishes_.wait();
      std::string piece = to_base64(std::string_view(unsent_).substr(0, largest_piece));
      unsent_.erase(0, largest_piece);
      const bool is_end = piece.empty();
      const wire::ExecResult sent = co_await line_.ask(
          machine_, {.command = id_, .kind = write_session, .input = std::move(piece)});
      // The command may end before its input does.
      has_more = !is_end && !sent.failure;
    }
    co_await async::forever();
  }

  Task<void> kill_once_abandoned() {
    while (!is_abandoned_) co_await wishes_.wait();
    if (may_linger_) co_await line_.call_.clock.sleep(3s);
    JsonObject parameters;
    parameters["kill"] = true;
    co_await line_.ask(machine_, {.command = id_, .kind = write_session, .parameters = parameters});
    co_await async::forever();
  }

  AgentLine& line_;
  std::string machine_;
  std::string command_;
  bool may_linger_;
  std::string id_;

  // From the conversation.
  std::string unsent_;
  bool is_input_ended_ = false;
  bool is_abandoned_ = false;
  async::Signal wishes_;

  // For it.
  std::deque<Piece> pieces_;
  std::optional<Error> loss_;
  async::Signal news_;
};

/// A session outlasts its conversation, since ending the command takes calls.
class AgentLine::Handle final : public remote::Conversation {
 public:
  explicit Handle(std::shared_ptr<Session> session) : session_(std::move(session)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() override { session_->abandon(); }

  void write(std::string_view bytes) override { session_->write(bytes); }
  void end_input() override { session_->end_input(); }
  Task<Piece> next() override { return session_->next(); }

 private:
  std::shared_ptr<Session> session_;
};

std::unique_ptr<remote::Conversation> AgentLine::converse(std::string machine, std::string command,
                                                          bool may_linger) {
  auto session =
      std::make_shared<Session>(*this, std::move(machine), std::move(command), may_linger);
  ++open_sessions_;
  call_.tasks.spawn(carry(shared_from_this(), session));
  return std::make_unique<Handle>(session);
}

Task<void> AgentLine::until_quiet() {
  while (open_sessions_ > 0) co_await session_ended_.wait();
}

Task<void> AgentLine::carry(std::shared_ptr<AgentLine> line, std::shared_ptr<Session> session) {
  co_await session->run();
  --line->open_sessions_;
  line->session_ended_.notify();
}

Task<std::shared_ptr<Connection>> AgentLine::connection() {
  const async::Semaphore::Permit turn = co_await connecting_.acquire();
  if (!connection_) {
    connection_ = std::make_shared<Connection>(co_await connect_to_model(call_, model_));
  }
  co_return connection_;
}

Task<wire::ExecResult> AgentLine::ask(std::string machine, wire::ExecCommand step) {
  const std::shared_ptr<Connection> model = co_await connection();
  auto result = co_await async::attempt(
      model->call(wire::client::exec, {std::move(machine), std::move(step)}));
  if (result.failed_with(ErrorKind::disconnected) && connection_ == model) connection_.reset();
  co_return std::move(result.value());
}

}  // namespace drover::cli
