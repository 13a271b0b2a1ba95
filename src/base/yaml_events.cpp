#include "base/yaml_events.hpp"

#include <algorithm>

namespace drover::yaml {
namespace {

std::string string_or_empty(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

}  // namespace

bool has_misplaced_no_break_space(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" -"), text.size()));
  return text.starts_with("\u00A0") || text.find(":\u00A0") != text.npos;
}

Error no_break_space_error(Place place) {
  return Error(ErrorKind::invalid, "a no-break space (U+00A0) stands where YAML needs a space")
      .with_hint("retype the spaces of this line; if one is meant, put its text in quotes")
      .at(std::move(place));
}

Events::Events(std::string_view text, Locate locate) : text_(text), locate_(std::move(locate)) {
  if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
  yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.data()),
                               text_.size());
}

Events::~Events() {
  yaml_event_delete(&event_);
  yaml_parser_delete(&parser_);
}

yaml_event_type_t Events::advance() {
  yaml_event_delete(&event_);
  if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
  if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
  throw parser_.error == YAML_READER_ERROR ? encoding_error() : syntax_error();
}

Place Events::here() const {
  return place_of(event_.start_mark);
}

std::string Events::anchor() const {
  switch (event_.type) {
    case YAML_ALIAS_EVENT:
      return string_or_empty(event_.data.alias.anchor);
    case YAML_SCALAR_EVENT:
      return string_or_empty(event_.data.scalar.anchor);
    case YAML_SEQUENCE_START_EVENT:
      return string_or_empty(event_.data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
      return string_or_empty(event_.data.mapping_start.anchor);
    default:
      return "";
  }
}

std::string Events::tag() const {
  const yaml_char_t* given = nullptr;
  if (event_.type == YAML_SCALAR_EVENT) given = event_.data.scalar.tag;
  if (event_.type == YAML_SEQUENCE_START_EVENT) given = event_.data.sequence_start.tag;
  if (event_.type == YAML_MAPPING_START_EVENT) given = event_.data.mapping_start.tag;
  constexpr std::string_view standard = "tag:yaml.org,2002:";
  const std::string name = string_or_empty(given);
  return name.starts_with(standard) ? "!!" + name.substr(standard.size()) : name;
}

std::string_view Events::scalar() const {
  if (event_.type != YAML_SCALAR_EVENT) return "";
  return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
}

bool Events::is_plain() const {
  return event_.type == YAML_SCALAR_EVENT && event_.data.scalar.plain_implicit != 0;
}

Place Events::place_of(const yaml_mark_t& mark) const {
  return locate_(static_cast<int>(mark.line) + 1, static_cast<int>(mark.column) + 1);
}

Error Events::encoding_error() const {
  const std::string_view before = text_.substr(0, parser_.problem_offset);
  const auto line = static_cast<int>(std::ranges::count(before, '\n')) + 1;
  const auto column = static_cast<int>(before.size() - (before.rfind('\n') + 1)) + 1;
  return Error(ErrorKind::invalid, "this is not YAML text: {}", parser_.problem)
      .with_hint("save the file as UTF-8")
      .at(locate_(line, column));
}

Error Events::syntax_error() const {
  const Place place = place_of(parser_.problem_mark);
  // The line that lacks a space runs on into the next, where libyaml stumbles.
  for (const Place& suspect : {locate_(std::max(place.line - 1, 1), 1), place}) {
    if (has_misplaced_no_break_space(suspect.source_line)) return no_break_space_error(suspect);
  }
  Error error = Error(ErrorKind::invalid, "malformed YAML: {}", parser_.problem).at(place);
  if (parser_.context != nullptr) {
    error.add_frame(fmt::format("{} from line {}", parser_.context, parser_.context_mark.line + 1));
  }
  const std::string& line = place.source_line;
  if (line.find('\t') < line.find_first_not_of(" \t")) {
    return std::move(error).with_hint("indent with spaces, not tabs");
  }
  if (line.starts_with("```")) return std::move(error).with_hint("remove the Markdown fence");
  return error;
}

}  // namespace drover::yaml
