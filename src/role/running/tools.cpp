#include "role/running/tools.hpp"

namespace drover::role {

std::optional<Json> ask_tool(const agent::ToolCall& call) {
  try {
    return agent::call_agent(call);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_found && error.kind() != ErrorKind::denied) throw;
    return std::nullopt;
  }
}

void set_status(const std::string& current, const std::string& message) {
  const std::string shown = valid_utf8(message.substr(0, wire::uniter::longest_status_message));
  agent::call_agent({.tool = "status-set", .operands = {current, shown}});
}

}  // namespace drover::role
