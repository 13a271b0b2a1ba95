#include "charm/reading.hpp"

#include <algorithm>

namespace drover::charm {

void refuse_misspelled_keys(const yaml::Node& map, const std::string& what,
                            const std::vector<std::string>& known) {
  for (const yaml::Entry& entry : map.entries(what)) {
    const std::string& key = entry.key.text("a key");
    const auto nearest = closest_match(key, known);
    if (!nearest || map.find(*nearest) != nullptr) continue;
    throw Error(ErrorKind::invalid, "unknown key '{}' in {}", key, what)
        .with_nearest(key, known)
        .at(entry.key.place());
  }
}

void refuse_unknown_key(const yaml::Node& key, const std::string& what,
                        const std::vector<std::string>& known) {
  const std::string& name = key.text("a key");
  if (std::ranges::count(known, name) > 0) return;
  throw Error(ErrorKind::invalid, "unknown key '{}' in {}", name, what)
      .with_nearest(name, known)
      .at(key.place());
}

void refuse_vaults(const yaml::Node& node) {
  if (node.tag() == yaml::Tag::vault) {
    throw Error(ErrorKind::not_supported,
                "a !vault value cannot stand here, where it would be shown")
        .with_hint("put it in a role's 'vars'; for a charm, use `drover add-secret`")
        .at(node.place());
  }
  if (node.is_list()) std::ranges::for_each(node.items("a list"), refuse_vaults);
  if (!node.is_map()) return;
  for (const yaml::Entry& entry : node.entries("a map")) {
    refuse_vaults(entry.key);
    refuse_vaults(entry.value);
  }
}

}  // namespace drover::charm
