// To and from JSON and YAML.

#include "data/formats.hpp"

#include <algorithm>

#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"
#include "jinja/json_text.hpp"
#include "jinja/objects.hpp"

namespace drover::jinja::ansible {

namespace {

/// Takes out a keyword that drover honours only with these values, or with none.
void take_fixed_option(Call& call, const char* name, const List& honoured) {
  const Value given = call.keywords.get(name);
  call.keywords.erase(name);
  if (given.is_none() || std::ranges::find(honoured, given) != honoured.end()) return;
  throw Error(ErrorKind::not_supported, "{} does not support {}={}", call.name, name,
              repr_of(given));
}

int bounded_width(const Value& width, int most) {
  const std::optional<double> number = number_in(width);
  if (!number) throw Error(ErrorKind::invalid, "{} is not a number of columns", repr_of(width));
  return *number < most ? static_cast<int>(std::max(*number, -1.0)) : most;
}

/// Puts `unit` in the place of each space that begins a line.
std::string indented_with(const std::string& json, const std::string& unit) {
  std::string result;
  bool is_in_margin = false;
  for (const char letter : json) {
    is_in_margin = letter == '\n' || (is_in_margin && letter == ' ');
    result += is_in_margin && letter == ' ' ? std::string_view(unit) : std::string_view(&letter, 1);
  }
  return result;
}

Value dump_json(Call call, const Value& usual_indent, bool usually_sorts) {
  take_fixed_option(call, "allow_nan", {true});
  take_fixed_option(call, "vault_to_text", {true});
  // Every key can be written, a cycle is always caught, and trust is never marked.
  for (const char* moot : {"skipkeys", "check_circular", "preprocess_unsafe"}) {
    call.keywords.erase(moot);
  }
  const auto [value, indent, sorts, ascii_only, separators] =
      call.bind({"value",
                 {"indent", usual_indent},
                 {"sort_keys", usually_sorts},
                 {"ensure_ascii", true},
                 {"separators", nullptr}});

  data::JsonStyle style{.sort_keys = truth_of(sorts), .ascii_only = truth_of(ascii_only)};
  if (!indent.is_none())
    style.indent = indent.is_string() ? 1 : std::max(bounded_width(indent, 1000), 0);
  if (!separators.is_none()) {
    const List pair = items_of(separators);
    if (pair.size() != 2) throw Error(ErrorKind::invalid, "separators must be two strings");
    style.separators = {pair[0].as_string(), pair[1].as_string()};
  }
  const double margin = indent.is_string() ? static_cast<double>(indent.as_string().size())
                                           : style.indent.value_or(0);
  const std::string json = json_text(value, style, margin);
  return indent.is_string() ? indented_with(json, indent.as_string()) : json;
}

Value dump_yaml(Call call, int usual_indent, const Value& usual_flow) {
  take_fixed_option(call, "canonical", {false});
  take_fixed_option(call, "encoding", {"utf-8"});
  take_fixed_option(call, "line_break", {"\n"});
  const auto [value, indent, width, flow, sorts, unicode, start, end, quoting] =
      call.bind({"value",
                 {"indent", usual_indent},
                 {"width", nullptr},
                 {"default_flow_style", usual_flow},
                 {"sort_keys", true},
                 {"allow_unicode", true},
                 {"explicit_start", false},
                 {"explicit_end", false},
                 {"default_style", nullptr}});

  data::YamlStyle style{.sort_keys = truth_of(sorts),
                        .allow_unicode = truth_of(unicode),
                        .explicit_start = truth_of(start),
                        .explicit_end = truth_of(end)};
  if (!indent.is_none()) style.indent = bounded_width(indent, 1000);
  if (!width.is_none()) style.width = bounded_width(width, std::numeric_limits<int>::max());
  if (!flow.is_none()) style.flow = truth_of(flow);
  if (truth_of(quoting)) style.scalar_style = quoting.as_string().front();
  return data::write_yaml(value, style);
}

Value from_json_filter(const Call& call) {
  const Value text = sole_input(call);
  if (!text.is_string()) {
    throw Error(ErrorKind::invalid, "the JSON object must be str, bytes or bytearray, not {}",
                text.type_name());
  }
  return data::read_json(text.as_string());
}

/// The text may be a secret, so no error quotes it.
data::YamlReading filter_reading(const Call& call) {
  return {.shows_source = false, .vault = call.templar.engine().options().loader.vault()};
}

Value from_yaml_filter(const Call& call) {
  const Value text = sole_input(call);
  return text.is_string() ? data::read_yaml(text.as_string(), filter_reading(call)) : text;
}

Value from_yaml_all_filter(const Call& call) {
  Value text = sole_input(call);
  if (text.is_none()) return List();
  if (!text.is_string()) return text;
  return data::read_yaml_documents(text.as_string(), filter_reading(call));
}

}  // namespace

Functions format_filters() {
  return {
      {"from_json", {from_json_filter}},
      {"from_yaml", {from_yaml_filter}},
      {"from_yaml_all", {from_yaml_all_filter}},
      {"to_json", {[](const Call& call) { return dump_json(call, nullptr, false); }}},
      {"to_nice_json", {[](const Call& call) { return dump_json(call, 4, true); }}},
      {"to_nice_yaml", {[](const Call& call) { return dump_yaml(call, 4, false); }}},
      {"to_yaml", {[](const Call& call) { return dump_yaml(call, 2, nullptr); }}},
  };
}

}  // namespace drover::jinja::ansible
