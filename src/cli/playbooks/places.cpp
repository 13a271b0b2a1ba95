#include "cli/playbooks/places.hpp"

#include "base/files.hpp"
#include "base/text.hpp"

namespace drover::cli {

std::string short_position(const data::Origin& origin) {
  if (!origin) return "-";
  const std::string here = fs::current_path() / "";
  const std::string& file = origin.source->file;
  return fmt::format("{}:{}", file.starts_with(here) ? file.substr(here.size()) : file,
                     origin.line);
}

std::string first_few_of(std::vector<std::string> names, std::size_t most) {
  if (names.size() <= most) return join(names, ", ");
  const std::size_t others = names.size() - most;
  names.resize(most);
  return fmt::format("{} and {} more", join(names, ", "), others);
}

}  // namespace drover::cli
