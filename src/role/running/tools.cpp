#include "role/running/tools.hpp"

#include "agent/system/tool_socket.hpp"

namespace drover::role {

Json call_tool(const agent::ToolCall& call) {
  return agent::call_agent(call);
}

std::optional<Json> ask_tool(const agent::ToolCall& call) {
  try {
    return call_tool(call);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_found && error.kind() != ErrorKind::denied) throw;
    return std::nullopt;
  }
}

void set_status(const std::string& current, const std::string& message) {
  const std::string shown = valid_utf8(message.substr(0, wire::uniter::longest_status_message));
  call_tool({.tool = "status-set", .operands = {current, shown}});
}

}  // namespace drover::role
