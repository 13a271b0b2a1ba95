#include <cmath>

#include "data/entry_order.hpp"
#include "data/formats.hpp"
#include "data/scanning.hpp"
#include "data/utf8.hpp"

namespace drover::data {
namespace {

std::string json_for_bare(const Value& value) {
  if (value.is_none()) return "null";
  if (value.is_bool()) return value.as_bool() ? "true" : "false";
  if (value.is_list() || value.is_dict()) {
    throw Error(ErrorKind::invalid, "a key in JSON cannot be a {}", value.type_name());
  }
  if (!value.is_real() || std::isfinite(value.as_real())) return to_str(value);
  if (std::isnan(value.as_real())) return "NaN";
  return value.as_real() > 0 ? "Infinity" : "-Infinity";
}

class JsonWriter {
 public:
  explicit JsonWriter(const JsonStyle& style)
      : style_(style),
        separators_(style.separators.value_or(std::pair{style.indent ? "," : ", ", ": "})) {}

  std::string write_all(const Value& value) && {
    write(value, 0);
    return std::move(out_);
  }

 private:
  void write(const Value& value, int depth) {
    check_depth(depth);
    if (value.is_string()) return write_string(value.as_string());
    if (value.is_list()) return write_list(value.as_list(), depth);
    if (value.is_dict()) return write_dict(value.as_dict(), depth);
    if (value.is_object()) return write(value.as_object().plain(), depth);
    out_ += json_for_bare(value);
  }

  void start_line(int depth) {
    if (!style_.indent) return;
    out_ += '\n';
    out_.append(static_cast<std::size_t>(std::max(*style_.indent, 0)) * depth, ' ');
  }

  void write_list(const List& items, int depth) {
    out_ += '[';
    for (const Value& item : items) {
      if (&item != &items.front()) out_ += separators_.first;
      start_line(depth + 1);
      write(item, depth + 1);
    }
    if (!items.empty()) start_line(depth);
    out_ += ']';
  }

  void write_dict(const Dict& dict, int depth) {
    out_ += '{';
    auto entries = entries_in_order(dict, style_.sort_keys);
    const auto has_text_key = [](const Dict::Entry* entry) { return entry->first.is_string(); };
    if (style_.sort_keys && !style_.sorts_numbers && !std::ranges::all_of(entries, has_text_key)) {
      std::ranges::sort(entries, {},
                        [](const Dict::Entry* entry) { return json_for_bare(entry->first); });
    }
    for (const Dict::Entry* entry : entries) {
      if (entry != entries.front()) out_ += separators_.first;
      start_line(depth + 1);
      write_string(json_for_bare(entry->first));
      out_ += separators_.second;
      write(entry->second, depth + 1);
    }
    if (!entries.empty()) start_line(depth);
    out_ += '}';
  }

  void write_unit(std::uint32_t unit) { out_ += fmt::format("\\u{:04x}", unit); }

  void write_string(std::string_view text) {
    constexpr std::string_view escaped = "\"\\\b\f\n\r\t";
    constexpr std::string_view letters = "\"\\bfnrt";
    out_ += '"';
    while (!text.empty()) {
      const std::size_t escape = escaped.find(text.front());
      const char32_t point = take_code_point(text);
      if (escape != escaped.npos) {
        out_ += {'\\', letters[escape]};
      } else if (point >= ' ' && (point <= '~' || !style_.ascii_only)) {
        append_code_point(out_, point);
      } else if (point < 0x10000) {
        write_unit(point);
      } else {
        write_unit(0xD800 + ((point - 0x10000) >> 10U));
        write_unit(0xDC00 + (point & 0x3FFU));
      }
    }
    out_ += '"';
  }

  const JsonStyle& style_;
  std::pair<std::string, std::string> separators_;
  std::string out_;
};

}  // namespace

std::string write_json(const Value& value, const JsonStyle& style) {
  return JsonWriter(style).write_all(value);
}

}  // namespace drover::data
