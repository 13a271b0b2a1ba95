// JSON values to libyaml's events.

#include <yaml.h>

#include <algorithm>
#include <cmath>

#include "base/yaml.hpp"
#include "base/yaml_scalars.hpp"

namespace drover::yaml {
namespace {

/// Wider than our own reading, for readers that know dates, "y", or YAML 1.2's "1e3" and "0o7".
bool may_read_as_another_type(std::string_view text) {
  if (type_of_plain(text) != Type::string) return true;
  if (text == "<<" || text == "=" || text == "y" || text == "Y" || text == "n" || text == "N") {
    return true;
  }
  const auto has_only = [&](const char* some) { return text.find_first_not_of(some) == text.npos; };
  const bool like_number = has_only("0123456789+-._eEo") && std::ranges::count(text, '.') <= 1;
  const bool like_date = has_only("0123456789+-.: TtZ") && text.find('-') == 4;
  return (like_number || like_date) && text.find_first_of("0123456789") != text.npos;
}

yaml_scalar_style_t style_for(std::string_view text) {
  // Unicode's line breaks survive only as escapes, and a bare no-break space reads as a mistake.
  for (const std::string_view blank : {"\u0085", "\u2028", "\u2029", "\u00A0"}) {
    if (text.find(blank) != text.npos) return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
  }
  if (text.find('\n') != text.npos) return YAML_LITERAL_SCALAR_STYLE;
  return may_read_as_another_type(text) ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
}

std::string spell_real(double number) {
  if (std::isnan(number)) return ".nan";
  if (std::isinf(number)) return number < 0 ? "-.inf" : ".inf";
  std::string text = fmt::format("{}", number);
  if (text.find('.') == text.npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

class Emitter {
 public:
  Emitter() {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc();
    yaml_emitter_set_output(&emitter_, append, &text_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
  }

  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  ~Emitter() { yaml_emitter_delete(&emitter_); }

  std::string document(const Json& value) {
    emit(yaml_stream_start_event_initialize, YAML_UTF8_ENCODING);
    emit(yaml_document_start_event_initialize, nullptr, nullptr, nullptr, 1);
    emit_value(value);
    emit(yaml_document_end_event_initialize, 1);
    return text_;
  }

 private:
  static int append(void* text, unsigned char* bytes, std::size_t size) {
    static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  }

  template <typename Initialize, typename... Args>
  void emit(Initialize initialize, Args... args) {
    yaml_event_t event;
    if (initialize(&event, args...) == 0) {
      throw Error(ErrorKind::invalid, "cannot write text that is not UTF-8 as YAML");
    }
    if (yaml_emitter_emit(&emitter_, &event) == 0) {
      throw Error(ErrorKind::internal, "cannot write YAML (libyaml's error {})",
                  static_cast<int>(emitter_.error));
    }
  }

  void emit_scalar(std::string_view text, yaml_scalar_style_t style) {
    emit(yaml_scalar_event_initialize, nullptr, nullptr,
         reinterpret_cast<const yaml_char_t*>(text.data()), static_cast<int>(text.size()), 1, 1,
         style);
  }

  void emit_value(const Json& value) {
    if (const JsonObject* object = value.if_object()) {
      emit(yaml_mapping_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE);
      for (const auto& entry : *object) {
        emit_scalar(entry.key(), style_for(entry.key()));
        emit_value(entry.value());
      }
      emit(yaml_mapping_end_event_initialize);
    } else if (const JsonArray* array = value.if_array()) {
      emit(yaml_sequence_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE);
      for (const Json& item : *array) emit_value(item);
      emit(yaml_sequence_end_event_initialize);
    } else if (const auto* text = value.if_string()) {
      emit_scalar(*text, style_for(*text));
    } else {
      emit_scalar(value.is_double() ? spell_real(value.get_double()) : dump_json(value),
                  YAML_PLAIN_SCALAR_STYLE);
    }
  }

  yaml_emitter_t emitter_{};
  std::string text_;
};

}  // namespace

std::string dump(const Json& value) {
  return Emitter().document(value);
}

}  // namespace drover::yaml
