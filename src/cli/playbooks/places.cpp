#include "cli/playbooks/places.hpp"

#include "base/files.hpp"

namespace drover::cli {

std::string short_position(const data::Origin& origin) {
  if (!origin) return "-";
  const std::string here = fs::current_path() / "";
  const std::string& file = origin.source->file;
  return fmt::format("{}:{}", file.starts_with(here) ? file.substr(here.size()) : file,
                     origin.line);
}

}  // namespace drover::cli
