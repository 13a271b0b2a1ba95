#include "controller/backup/home_files.hpp"

#include <algorithm>
#include <array>

#include "provider/registry.hpp"

namespace drover::controller::backup {
namespace {

constexpr std::array vital_files{"controller/credentials.json", "controller/secrets.key"};
constexpr std::array optional_files{"current-model", "pool", "machines"};

void add_file(std::vector<Part>& parts, const Home& home, const fs::path& path) {
  constexpr std::size_t largest_part = std::size_t{512} * 1024;
  const std::string bytes = read_file(home.root() / path);
  for (std::size_t done = 0; done == 0 || done < bytes.size(); done += largest_part) {
    parts.push_back({PartKind::file, path, bytes.substr(done, largest_part)});
  }
}

/// Providers go on working, so anything may go while it is being read.
void add_if_there(std::vector<Part>& parts, const Home& home, const fs::path& path) {
  const fs::path place = home.root() / path;
  try {
    if (fs::is_regular_file(place)) add_file(parts, home, path);
    if (!fs::is_directory(place)) return;
    parts.push_back({.kind = PartKind::folder, .name = path});
    for (const fs::directory_entry& entry : fs::directory_iterator(place)) {
      add_if_there(parts, home, path / entry.path().filename());
    }
  } catch (const std::exception&) {
    if (fs::exists(place)) throw;
  }
}

}  // namespace

std::vector<Part> parts_of_home(const Home& home) {
  std::vector<Part> parts;
  for (const char* path : vital_files) add_file(parts, home, path);
  const bool is_hosted = provider::is_hosted(home.settings().value().provider);
  for (const char* path : optional_files) {
    if (is_hosted && home.root() / path == home.machines_folder()) continue;
    add_if_there(parts, home, path);
  }
  return parts;
}

bool is_backed_up(const fs::path& path) {
  if (path.empty() || path != path.lexically_normal()) return false;
  return std::ranges::count(vital_files, path.string()) > 0 ||
         std::ranges::count(optional_files, path.begin()->string()) > 0;
}

}  // namespace drover::controller::backup
