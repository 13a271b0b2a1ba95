// PyYAML hands its values to libyaml's emitter, and so does this.

#include <yaml.h>

#include <cmath>

#include "base/digest.hpp"
#include "base/yaml_scalars.hpp"
#include "data/date.hpp"
#include "data/entry_order.hpp"
#include "data/formats.hpp"
#include "data/readable_yaml.hpp"
#include "data/scanning.hpp"
#include "data/tagged_yaml.hpp"
#include "data/utf8.hpp"
#include "data/vault.hpp"

namespace drover::data {
namespace {

std::string yaml_for_bare(const Value& value) {
  if (value.is_none()) return "null";
  if (value.is_bool()) return value.as_bool() ? "true" : "false";
  std::string text = to_str(value);
  if (!value.is_real() || text.find('.') != text.npos) return text;
  // "1.0e+16", "-.inf", ".nan"
  return text.insert(text.find_first_of("ein"), std::isfinite(value.as_real()) ? ".0" : ".");
}

/// Templates have a class of their own for these.
bool is_yaml_timestamp(const Value& value) {
  return value.is_object() && (value.type_name() == "date" || value.type_name() == "datetime");
}

bool reads_as_string(const std::string& text) {
  return yaml::type_of_plain(text) == yaml::Type::string && text != "<<" && text != "=" &&
         iso_timestamp(text).empty();
}

yaml_scalar_style_t scalar_style_for(std::optional<char> sign) {
  if (sign == '"') return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
  if (sign == '\'') return YAML_SINGLE_QUOTED_SCALAR_STYLE;
  if (sign == '|') return YAML_LITERAL_SCALAR_STYLE;
  return sign == '>' ? YAML_FOLDED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE;
}

bool only_looks_like_template(const Value& text) {
  const auto has = [&](const char* start) {
    return text.as_string().find(start) != std::string::npos;
  };
  return !text.is_trusted() && (has("{{") || has("{%") || has("{#")) && is_utf8(text.as_string());
}

class YamlWriter {
 public:
  enum class Reader { pyyaml, person, loader };

  explicit YamlWriter(const YamlStyle& style, Reader reader = Reader::pyyaml)
      : style_(style), reader_(reader) {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc();
    yaml_emitter_set_output(&emitter_, append_output, &out_);
    yaml_emitter_set_indent(&emitter_, style.indent);
    yaml_emitter_set_width(&emitter_, style.width);
    yaml_emitter_set_unicode(&emitter_, style.allow_unicode ? 1 : 0);
  }

  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }

  std::string write_all(const Value& value) && {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr,
                                              style_.explicit_start ? 0 : 1));
    write(value, 0);
    emit(yaml_document_end_event_initialize(&event_, style_.explicit_end ? 0 : 1));
    emit(yaml_stream_end_event_initialize(&event_));
    return std::move(out_);
  }

 private:
  static int append_output(void* out, unsigned char* bytes, std::size_t size) {
    static_cast<std::string*>(out)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  }

  /// Takes the status of making `event_`.
  void emit(int status) {
    if (status == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) throw std::bad_alloc();
  }

  void write_scalar(const std::string& text, bool may_be_plain, bool may_be_quoted) {
    const bool is_block = reader_ == Reader::person && text.find('\n') != text.npos;
    const std::size_t length = is_block ? text.find_last_not_of(" \t\r\n") + 1 : text.size();
    emit(yaml_scalar_event_initialize(
        &event_, nullptr, nullptr, reinterpret_cast<const yaml_char_t*>(text.c_str()),
        static_cast<int>(length), may_be_plain ? 1 : 0, may_be_quoted ? 1 : 0,
        is_block ? YAML_LITERAL_SCALAR_STYLE : scalar_style_for(style_.scalar_style)));
  }

  void write_tagged(const char* tag, const std::string& text) {
    emit(yaml_scalar_event_initialize(&event_, nullptr, reinterpret_cast<const yaml_char_t*>(tag),
                                      reinterpret_cast<const yaml_char_t*>(text.c_str()),
                                      static_cast<int>(text.size()), 0, 0,
                                      YAML_LITERAL_SCALAR_STYLE));
  }

  void write_string(const std::string& text) {
    if (is_utf8(text)) return write_scalar(text, reads_as_string(text), true);
    constexpr std::size_t bytes_in_line = 57;
    std::string lines;
    for (std::size_t at = 0; at < text.size(); at += bytes_in_line) {
      lines += to_base64(text.substr(at, bytes_in_line)) + "\n";
    }
    write_tagged("tag:yaml.org,2002:binary", lines);
  }

  bool fits_in_flow(const Value& item) const {
    if (item.is_object()) return is_yaml_timestamp(item);
    return !item.is_list() && !item.is_dict() && !style_.scalar_style;
  }

  void write_list(const List& items, int depth) {
    const bool flows = style_.flow.value_or(
        std::ranges::all_of(items, [&](const Value& item) { return fits_in_flow(item); }));
    emit(yaml_sequence_start_event_initialize(
        &event_, nullptr, nullptr, 1,
        flows ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE));
    for (const Value& item : items) write(item, depth + 1);
    emit(yaml_sequence_end_event_initialize(&event_));
  }

  void write_dict(const Dict& dict, int depth) {
    const bool flows = style_.flow.value_or(std::ranges::all_of(
        dict, [&](const Dict::Entry& entry) { return fits_in_flow(entry.second); }));
    emit(yaml_mapping_start_event_initialize(
        &event_, nullptr, nullptr, 1, flows ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE));
    for (const Dict::Entry* entry : entries_in_order(dict, style_.sort_keys)) {
      write(entry->first, depth + 1);
      write(entry->second, depth + 1);
    }
    emit(yaml_mapping_end_event_initialize(&event_));
  }

  void write(const Value& value, int depth) {
    check_depth(depth);
    if (reader_ == Reader::loader && value.is_string() && only_looks_like_template(value)) {
      return write_tagged("!unsafe", value.as_string());
    }
    if (value.is_string()) return write_string(value.as_string());
    if (value.is_list()) return write_list(value.as_list(), depth);
    if (value.is_dict()) return write_dict(value.as_dict(), depth);
    if (const auto* secret = value.object_of<EncryptedText>()) {
      return write_tagged("!vault", secret->ciphertext());
    }
    if (is_yaml_timestamp(value)) {
      return write_scalar(Date(value.as_object().plain().as_string()).printed(), true, false);
    }
    if (value.is_object()) return write(value.as_object().plain(), depth + 1);
    write_scalar(yaml_for_bare(value), true, false);
  }

  const YamlStyle& style_;
  Reader reader_;
  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string out_;
};

}  // namespace

std::string write_yaml(const Value& value, const YamlStyle& style) {
  return YamlWriter(style).write_all(value);
}

std::string write_readable_yaml(const Value& value, int indent) {
  const YamlStyle style{.indent = indent, .flow = false};
  return YamlWriter(style, YamlWriter::Reader::person).write_all(value);
}

std::string write_tagged_yaml(const Value& value) {
  const YamlStyle style{.width = -1, .flow = false, .sort_keys = false};
  return YamlWriter(style, YamlWriter::Reader::loader).write_all(value);
}

}  // namespace drover::data
