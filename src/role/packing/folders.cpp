#include "role/packing/folders.hpp"

#include "base/text.hpp"
#include "data/regex.hpp"
#include "wire/names.hpp"

namespace drover::role::packing {

bool is_role_folder(const fs::path& folder) {
  return fs::is_directory(folder / "tasks") || fs::is_directory(folder / "meta");
}

std::string as_application_name(std::string_view text) {
  static const data::Regex separators("[^a-z0-9]+", {.bytes = true});
  static const data::Regex misplaced_dashes(R"(^[-0-9]+|-$|-(?=[0-9]+(-|$)))");
  const std::string name =
      misplaced_dashes.substitute(separators.substitute(to_lower(text), "-").first, "").first;
  return wire::is_application_name(name) ? name : "role";
}

}  // namespace drover::role::packing
