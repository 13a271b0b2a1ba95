#pragma once

#include "agent/link/link.hpp"
#include "wire/agent_facades.hpp"

namespace drover::agent {

/// Carries records to the model's log. It holds a bounded amount while the controller is away or
/// slow; then the newest are lost, and it says how many.
class LogSender {
 public:
  LogSender(async::Clock& clock, Link& link, std::string machine)
      : clock_(clock), link_(link), machine_(std::move(machine)) {}

  Task<void> run();

  void write(const std::string& entity, wire::LogLevel level, const std::string& source,
             std::string_view message);

  /// The agent's own words. Warnings and errors also go to its standard error.
  void say(const std::string& entity, wire::LogLevel level, const std::string& message);

  /// Returns once the controller has what was written before.
  Task<void> flush();

 private:
  async::Clock& clock_;
  Link& link_;
  std::string machine_;
  std::vector<wire::LogRecord> queue_;
  std::size_t queued_bytes_ = 0;
  std::uint64_t lost_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t delivered_ = 0;
  async::Signal changed_;
};

}  // namespace drover::agent
