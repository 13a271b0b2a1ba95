#pragma once

#include "async/semaphore.hpp"
#include "cli/calls/connection.hpp"
#include "remote/conversation.hpp"

namespace drover::cli {

/// Conversations with commands on a model's machines, over the sessions that carry `drover ssh`.
/// They share one connection, which is made when it is first needed and again after it was lost.
class AgentLine : public std::enable_shared_from_this<AgentLine> {
 public:
  AgentLine(Invocation& call, std::string model) : call_(call), model_(std::move(model)) {}

  /// The conversation throws `disconnected` for any failure on the way. When it goes, its command
  /// is killed; one that `may_linger` first has its input closed, and a moment to end by itself.
  std::unique_ptr<remote::Conversation> converse(std::string machine, std::string command,
                                                 bool may_linger);

  /// Returns once the commands of all conversations have ended.
  Task<void> until_quiet();

 private:
  class Session;
  class Handle;

  static Task<void> carry(std::shared_ptr<AgentLine> line, std::shared_ptr<Session> session);
  Task<std::shared_ptr<Connection>> connection();
  Task<wire::ExecResult> ask(std::string machine, wire::ExecCommand step);

  Invocation& call_;
  std::string model_;
  std::shared_ptr<Connection> connection_;
  async::Semaphore connecting_{1};
  std::size_t open_sessions_ = 0;
  async::Signal session_ended_;
};

}  // namespace drover::cli
