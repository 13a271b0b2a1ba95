#include "base/yaml.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/yaml_data.hpp"
#include "base/yaml_events.hpp"

namespace drover::yaml {
namespace {

constexpr std::size_t longest_shown_line = 200;
constexpr std::size_t longest_shown_scalar = 60;

std::string_view line_of(std::string_view text, int line) {
  text = without_bom(text);
  for (; line > 1; --line) {
    const std::size_t end = text.find_first_of("\r\n");
    if (end == text.npos) return {};
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  return text.substr(0, text.find_first_of("\r\n"));
}

/// UTF-16 and binary files fail this.
bool suits_a_terminal(std::string_view line) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\t'; };
  return line.size() <= longest_shown_line && std::ranges::none_of(line, is_control) &&
         valid_utf8(line) == line;
}

std::string describe(const Node::Data& data) {
  if (data.type == Type::null) return "nothing";
  if (data.type == Type::list) return "a list";
  if (data.type == Type::map) return "a map";
  if (data.text.size() > longest_shown_scalar) return "a long text";
  return fmt::format("{}'{}'", data.type == Type::string ? "the text " : "", data.text);
}

Error wrong_shape(const Node::Data& data, std::string_view what, std::string_view wanted) {
  const Place place = data.source->place(data.line, data.column);
  if (has_misplaced_no_break_space(data.text)) return no_break_space_error(place);
  return Error(ErrorKind::invalid, "{} must be {}, not {}", what, wanted, describe(data)).at(place);
}

}  // namespace

Place Source::place(int line, int column) const {
  const std::string_view shown = line_of(text, line);
  return {file, line, column, suits_a_terminal(shown) ? std::string(shown) : ""};
}

Place Node::place() const {
  return data_->source->place(data_->line, data_->column);
}

const Source& Node::source() const {
  return *data_->source;
}

int Node::line() const {
  return data_->line;
}

int Node::column() const {
  return data_->column;
}

Tag Node::tag() const {
  return data_->tag;
}

bool Node::is_null() const {
  return data_->type == Type::null;
}

bool Node::is_scalar() const {
  return !is_null() && !is_list() && !is_map();
}

bool Node::is_list() const {
  return data_->type == Type::list;
}

bool Node::is_map() const {
  return data_->type == Type::map;
}

const std::string& Node::text(std::string_view what) const {
  if (!is_scalar()) throw wrong_shape(*data_, what, "text");
  return data_->text;
}

bool Node::boolean(std::string_view what) const {
  if (data_->type != Type::boolean) throw wrong_shape(*data_, what, "true or false");
  return *read_boolean(data_->text);
}

long long Node::integer(std::string_view what) const {
  if (data_->type != Type::integer) throw wrong_shape(*data_, what, "a whole number");
  const auto number = read_integer(data_->text);
  if (!number) throw wrong_shape(*data_, what, "small enough for 64 bits");
  return *number;
}

const std::vector<Node>& Node::items(std::string_view what) const {
  if (!is_list() && !is_null()) throw wrong_shape(*data_, what, "a list");
  return data_->items;
}

const std::vector<Entry>& Node::entries(std::string_view what) const {
  if (!is_map() && !is_null()) throw wrong_shape(*data_, what, "a map of 'key: value'");
  return data_->entries;
}

const Node* Node::find(std::string_view key) const {
  for (const Entry& entry : data_->entries) {
    if (entry.key.data_->text == key) return &entry.value;
  }
  return nullptr;
}

Json Node::to_json() const {
  switch (data_->type) {
    case Type::null:
      return nullptr;
    case Type::boolean:
      return boolean("a value");
    case Type::integer:
      return integer("a whole number");
    case Type::real:
      return read_real(data_->text);
    case Type::string:
      return boost::json::string(data_->text);
    case Type::list: {
      JsonArray array;
      for (const Node& item : data_->items) array.push_back(item.to_json());
      return array;
    }
    case Type::map:
      break;
  }
  JsonObject object;
  for (const auto& [key, value] : data_->entries) object[key.data_->text] = value.to_json();
  return object;
}

}  // namespace drover::yaml
