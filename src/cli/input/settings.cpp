#include "cli/input/settings.hpp"

#include <algorithm>

#include <ranges>

#include "cli/output/format.hpp"

namespace drover::cli {
namespace {

bool is_assignment(const std::string& word) {
  return word.find('=') != std::string::npos;
}

/// As in Juju, "@PATH" stands for the content of a file.
std::string assigned_text(const std::string& key, std::string text) {
  if (text.starts_with('@')) {
    try {
      text = read_file(text.substr(1));
    } catch (Error& error) {
      throw std::move(error).with_hint(
          "{}=@PATH reads a file; give a value that really starts with @ in a YAML file", key);
    }
  }
  if (valid_utf8(text) != text) {
    throw Error(ErrorKind::invalid, "the value of '{}' is not UTF-8 text", key);
  }
  return text;
}

void assign_once(Assignments& assignments, const std::string& key, Json value) {
  if (!assignments.emplace(key, Assignment{.value = std::move(value)}).second) {
    throw Error(ErrorKind::invalid, "'{}' is given more than once", key);
  }
}

Assignments read_assignments(const std::vector<std::string>& words) {
  Assignments assignments;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw Error(ErrorKind::invalid, "expected KEY=VALUE, not '{}'", word);
    }
    const std::string key = word.substr(0, equals);
    assign_once(assignments, key, Json(assigned_text(key, word.substr(equals + 1))));
  }
  return assignments;
}

Assignments read_settings_file(const std::string& path, const std::string& owner) {
  const yaml::Node document = yaml::load(path == "-" ? "/dev/stdin" : path);
  const yaml::Node* section = document.find(owner);
  const yaml::Node& settings = section != nullptr && section->is_map() ? *section : document;

  Assignments assignments;
  for (const auto& [key, value] : settings.entries("the settings")) {
    const std::string& name = key.text("a setting's name");
    Assignment& assignment = assignments[name] = {.place = key.place(), .written = value};
    if (value.is_scalar()) {
      assignment.value = value.text(name);
    } else if (!value.is_null()) {
      assignment.value = value.to_json();
      assignment.refusal =
          Error(ErrorKind::invalid, "'{}' does not have a single value", name)
              .at(key.place())
              .with_hint("write a line of KEY: VALUE for each setting, or put them under '{}:'",
                         owner);
    }
  }
  if (assignments.empty()) throw Error(ErrorKind::invalid, "{} has no settings", path);
  return assignments;
}

/// A later file wins over an earlier one, and `typed` over them all.
Assignments over_files(Assignments typed, const std::vector<std::string>& files,
                       const std::string& owner) {
  for (const std::string& file : std::views::reverse(files)) {
    typed.merge(read_settings_file(file, owner));
  }
  return typed;
}

}  // namespace

Flag config_flag() {
  return {.names = "--config",
          .value = "KEY=VALUE|FILE",
          .help = "a setting, or a YAML file of them",
          .repeats = true};
}

Flag reset_flag() {
  return {.names = "--reset",
          .value = "KEY,...",
          .help = "return these to their defaults",
          .repeats = true};
}

Flag file_flag() {
  return {.names = "--file",
          .value = "FILE",
          .help = "set what a YAML file has; - is the standard input",
          .repeats = true};
}

Assignments initial_settings(const Arguments& arguments, const std::string& owner) {
  std::vector<std::string> words;
  std::vector<std::string> files;
  for (const std::string& value : arguments.values("config")) {
    (is_assignment(value) ? words : files).push_back(value);
  }
  Assignments assignments = over_files(read_assignments(words), files, owner);
  std::erase_if(assignments, [](const auto& entry) { return entry.second.value.is_null(); });
  return assignments;
}

SettingsRequest settings_request(const Arguments& arguments, const std::vector<std::string>& words,
                                 const std::string& owner) {
  if (!arguments.has("reset") && !arguments.has("file") &&
      std::ranges::none_of(words, is_assignment)) {
    if (words.empty()) return {};
    if (words.size() == 1) return {.key = words.front()};
    throw Error(ErrorKind::invalid, "only one key can be shown at a time")
        .with_hint("to set it, write {}={}", words[0], words[1]);
  }
  Assignments typed = read_assignments(words);
  for (const std::string& key : arguments.list("reset")) assign_once(typed, key, nullptr);
  return {.changes = over_files(std::move(typed), arguments.values("file"), owner)};
}

JsonObject checked_values(const Assignments& assignments, const charm::Options& options) {
  JsonObject values;
  for (const auto& [key, assignment] : assignments) {
    const bool is_reset = assignment.value.is_null() && options.contains(key);
    const std::string type = options.contains(key) ? options.at(key).type : "";
    if (assignment.refusal && type != "list" && type != "map" && type != "any")
      throw Error(*assignment.refusal);
    try {
      const Json given =
          assignment.written && type == "any" ? assignment.written->to_json() : assignment.value;
      values[key] = is_reset ? Json() : charm::checked_value(options, key, given);
    } catch (Error& error) {
      if (assignment.place) throw std::move(error).at(*assignment.place);
      throw;
    }
  }
  return values;
}

JsonObject written_values(const Assignments& assignments) {
  JsonObject values;
  for (const auto& [key, assignment] : assignments) {
    if (assignment.refusal) throw Error(*assignment.refusal);
    values[key] = assignment.value;
  }
  return values;
}

void print_setting(Invocation& call, const wire::client::Settings& settings,
                   const std::string& key) {
  if (!settings.contains(key)) {
    throw Error(ErrorKind::not_found, "there is no setting '{}'", key)
        .with_nearest(key, keys_of(settings));
  }
  const Json& value = settings.at(key).value;
  const Format format = format_of(call.arguments);
  if (format != Format::text) return call.console.print(render_document(value, format));
  const std::string line = value_text(value) + "\n";
  call.console.print(call.console.output_is_terminal() ? printable(line) : line);
}

}  // namespace drover::cli
