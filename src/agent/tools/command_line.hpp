#pragma once

#include "agent/tools/tool.hpp"

namespace drover::agent {

// A hook tool's arguments and output, as charms expect them.

/// Flags may come anywhere before `--`. Throws `invalid`, with the tool's usage.
ToolCall parse_tool_arguments(const Tool& tool, const std::vector<std::string>& arguments);

std::string tool_help(const Tool& tool);

/// `format` is smart, json or yaml.
std::string format_tool_output(const Json& value, const std::string& format);

/// The settings in a file for `relation-set`, with each value as it was written.
wire::Bag parse_settings_file(const std::string& text, const std::string& name);

}  // namespace drover::agent
