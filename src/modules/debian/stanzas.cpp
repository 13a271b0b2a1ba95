#include "modules/debian/stanzas.hpp"

#include <algorithm>

namespace drover::modules {

std::string_view Stanza::operator[](std::string_view name) const {
  const auto field = std::ranges::find(fields, name, &decltype(fields)::value_type::first);
  if (field == fields.end()) return {};
  const std::string_view value = field->second;
  const std::size_t first = value.find_first_not_of(" \t\r");
  if (first == value.npos) return {};
  return value.substr(first, value.find_last_not_of(" \t\r") + 1 - first);
}

void for_each_stanza(std::string_view text, const std::function<void(const Stanza&)>& take) {
  Stanza stanza;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.empty() || line == "\r") {
      if (!stanza.fields.empty()) take(stanza);
      stanza.fields.clear();
    } else if (line.front() != ' ' && line.front() != '\t') {
      const std::size_t colon = line.find(':');
      if (colon == line.npos) continue;
      stanza.fields.emplace_back(line.substr(0, colon), line.substr(colon + 1));
    }
  }
  if (!stanza.fields.empty()) take(stanza);
}

}  // namespace drover::modules
