#pragma once

#include "agent/tools/context.hpp"

namespace drover::agent {

struct ToolFlag {
  std::string name;    ///< Written after two dashes.
  std::string letter;  ///< Written after one. May be empty.
  std::string value;   ///< What it takes, for the help. Empty for a switch.
  std::string help;
};

/// A hook tool. Its process parses and prints; `run` does the work, in the agent.
struct Tool {
  std::string name;
  std::string operands;  ///< For the help.
  std::string summary;
  std::size_t fewest_operands = 0;
  std::size_t most_operands = 0;
  std::vector<ToolFlag> flags;
  bool prints = false;        ///< It then also takes `--format` and `-o`.
  bool takes_secret = false;  ///< Its KEY=VALUE operands come as `settings`, in base64.
  Task<Json> (*run)(HookContext&, const ToolCall&) = nullptr;
};

constexpr std::size_t any_number_of_operands = std::numeric_limits<std::size_t>::max();

std::vector<Tool> relation_tools();
std::vector<Tool> network_tools();
std::vector<Tool> unit_tools();
std::vector<Tool> state_tools();
std::vector<Tool> action_tools();
std::vector<Tool> secret_tools();
std::vector<Tool> machine_tools();
std::vector<Tool> role_tools();

/// The relation that `--relation` names, or else the hook's own.
RelationName chosen_relation(const HookContext& context, const ToolCall& call);

/// Throws `invalid`, with the nearest name, unless the charm has this endpoint.
void check_endpoint(const HookContext& context, const std::string& endpoint);

/// What `--file` held, with the KEY=VALUE operands over it.
wire::Bag given_settings(const ToolCall& call);

/// The value that the first operand names, or null; with none, or "-", all of them.
Json chosen_setting(const wire::Bag& bag, const ToolCall& call);

}  // namespace drover::agent
