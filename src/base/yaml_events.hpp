#pragma once

// libyaml's parser, with its failures explained. Only the readers of YAML include this.

#include <yaml.h>

#include <functional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace drover::yaml {

/// Text from a web page has them for spaces. YAML takes them for letters, and nobody can see them.
bool has_misplaced_no_break_space(std::string_view text);
Error no_break_space_error(Place place);

class Events {
 public:
  using Locate = std::function<Place(int line, int column)>;

  /// The text must outlive this.
  Events(std::string_view text, Locate locate);
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events();

  /// Throws `invalid`, at its place, for text that is not YAML.
  yaml_event_type_t advance();

  const yaml_event_t& present() const { return event_; }
  Place here() const;

  // Each of these is empty where the present event has none.

  /// The anchor that is set, or that an alias names.
  std::string anchor() const;
  /// As it is usually written: "!!int".
  std::string tag() const;
  std::string_view scalar() const;

  /// Whether the present event is a scalar with no quotes or tag.
  bool is_plain() const;

 private:
  Place place_of(const yaml_mark_t& mark) const;
  Error encoding_error() const;
  Error syntax_error() const;

  std::string_view text_;
  Locate locate_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

}  // namespace drover::yaml
