#include "agent/tools/command_line.hpp"

#include <algorithm>

#include "base/yaml.hpp"

namespace drover::agent {
namespace {

std::vector<ToolFlag> flags_of(const Tool& tool) {
  std::vector<ToolFlag> flags = tool.flags;
  if (tool.prints) {
    flags.push_back({"format", "", "FORMAT", "smart, json or yaml"});
    flags.push_back({"output", "o", "PATH", "write to this file"});
  }
  flags.push_back({"help", "h", "", "print this"});
  return flags;
}

std::string usage_of(const Tool& tool) {
  return trim(fmt::format("{} [options] {}", tool.name, tool.operands));
}

ToolFlag flag_written_as(const Tool& tool, const std::string& written) {
  std::vector<std::string> names;
  for (const ToolFlag& flag : flags_of(tool)) {
    names.push_back("--" + flag.name);
    if (written == names.back() || (!flag.letter.empty() && written == "-" + flag.letter)) {
      return flag;
    }
  }
  throw Error(ErrorKind::invalid, "{} has no option {}", tool.name, written)
      .with_nearest(written, names);
}

bool switch_value(const std::string& flag, const std::string& text) {
  const std::string value = to_lower(text);
  if (value == "true" || value == "false") return value == "true";
  throw Error(ErrorKind::invalid, "{} takes true or false, not '{}'", flag, text);
}

using Argument = std::vector<std::string>::const_iterator;

/// Moves `argument` on if the flag's value is the next one.
void take_flag(const Tool& tool, ToolCall& call, Argument& argument, Argument end) {
  // "--name=value", "-r=7" and "-r7" all carry their value with them.
  const bool is_long = argument->starts_with("--");
  const std::string written = argument->substr(0, is_long ? argument->find('=') : 2);
  std::optional<std::string> value;
  if (written != *argument) {
    value = argument->substr(written.size() + ((*argument)[written.size()] == '=' ? 1 : 0));
  }
  const ToolFlag flag = flag_written_as(tool, written);
  if (flag.value.empty()) {
    call.flags[flag.name] = "true";
    if (value && !switch_value(written, *value)) call.flags.erase(flag.name);
    return;
  }
  if (!value && ++argument == end) throw Error(ErrorKind::invalid, "{} needs a value", written);
  call.flags[flag.name] = value ? *value : *argument;
}

bool is_list_of_strings(const Json& value) {
  return value.is_array() && std::ranges::all_of(value.get_array(), &Json::is_string);
}

std::string smart_text(const Json& value) {
  if (value.is_null() || value == "") return "";
  if (value.is_string()) return from_json<std::string>(value) + "\n";
  if (value.is_bool()) return value.get_bool() ? "True\n" : "False\n";
  if (!is_list_of_strings(value)) return yaml::dump(value);
  std::string lines;
  for (const Json& item : value.get_array()) lines += from_json<std::string>(item) + "\n";
  return lines;
}

}  // namespace

ToolCall parse_tool_arguments(const Tool& tool, const std::vector<std::string>& arguments) {
  ToolCall call{.tool = tool.name};
  bool flags_ended = false;
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    if (flags_ended || *argument == "-" || !argument->starts_with('-')) {
      call.operands.push_back(*argument);
    } else if (*argument == "--") {
      flags_ended = true;
    } else {
      take_flag(tool, call, argument, arguments.end());
    }
  }
  if (tool.takes_secret) {
    std::erase_if(call.operands, [&](const std::string& operand) {
      const bool is_value = operand.find('=') != std::string::npos;
      if (is_value) wire::add_secret_value(call.settings, operand);
      return is_value;
    });
  }

  const std::size_t count = call.operands.size();
  if (!call.flags.contains("help") &&
      (count < tool.fewest_operands || count > tool.most_operands)) {
    throw Error(ErrorKind::invalid, "too {} arguments",
                count < tool.fewest_operands ? "few" : "many")
        .with_hint("{}", usage_of(tool));
  }
  return call;
}

std::string tool_help(const Tool& tool) {
  std::string text = fmt::format("Usage: {}\n\n{}.\n\nOptions:\n", usage_of(tool), tool.summary);
  for (const ToolFlag& flag : flags_of(tool)) {
    const std::string letter = flag.letter.empty() ? "" : "-" + flag.letter + ", ";
    text += fmt::format("  {:<26}{}\n", letter + "--" + flag.name + " " + flag.value, flag.help);
  }
  return text;
}

std::string format_tool_output(const Json& value, const std::string& format) {
  if (format == "smart") return smart_text(value);
  if (format == "json") return dump_json(value) + "\n";
  if (format == "yaml") return yaml::dump(value);
  throw Error(ErrorKind::invalid, "there is no format '{}'", format)
      .with_nearest(format, {"smart", "json", "yaml"});
}

wire::Bag parse_settings_file(const std::string& text, const std::string& name) {
  // YAML cannot read the surrogate pairs with which JSON escapes characters such as emoji.
  if (trim(text).starts_with("{\"")) {
    try {
      return decode<wire::Bag>(text);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): YAML takes more, and gives the place.
    }
  }
  wire::Bag settings;
  const yaml::Node document = yaml::parse(text, name);
  for (const yaml::Entry& entry : document.entries("the settings")) {
    settings[entry.key.text("a key")] = entry.value.is_null() ? "" : entry.value.text("a setting");
  }
  return settings;
}

}  // namespace drover::agent
