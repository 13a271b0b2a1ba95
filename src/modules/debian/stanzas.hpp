#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace drover::modules {

/// One paragraph of "Name: value" lines. It refers to the text that was read.
struct Stanza {
  std::vector<std::pair<std::string_view, std::string_view>> fields;

  /// The field's first line. Empty if there is no such field.
  std::string_view operator[](std::string_view name) const;
};

/// Reads paragraphs between blank lines, as dpkg, apt and apk keep them.
void for_each_stanza(std::string_view text, const std::function<void(const Stanza&)>& take);

}  // namespace drover::modules
