#include "controller/backup/home_files.hpp"

#include <algorithm>
#include <array>

#include "controller/home/shared_store.hpp"
#include "controller/home/site.hpp"
#include "provider/pool/pool.hpp"
#include "provider/registry.hpp"
#include "provider/shared_folder.hpp"

namespace drover::controller::backup {
namespace {

constexpr std::array vital_files{"controller/credentials.json", "controller/secrets.key"};
constexpr std::array optional_files{"current-model", "pool", "machines"};

void add_file(std::vector<Part>& parts, const fs::path& path, const std::string& bytes) {
  constexpr std::size_t largest_part = std::size_t{512} * 1024;
  for (std::size_t done = 0; done == 0 || done < bytes.size(); done += largest_part) {
    parts.push_back({PartKind::file, path, bytes.substr(done, largest_part)});
  }
}

/// Providers go on working, so anything may go while it is being read.
void add_if_there(std::vector<Part>& parts, const Home& home, const fs::path& path) {
  const fs::path place = home.root() / path;
  try {
    if (fs::is_regular_file(place)) add_file(parts, path, read_file(place));
    if (!fs::is_directory(place)) return;
    parts.push_back({.kind = PartKind::folder, .name = path});
    for (const fs::directory_entry& entry : fs::directory_iterator(place)) {
      add_if_there(parts, home, path / entry.path().filename());
    }
  } catch (const std::exception&) {
    if (fs::exists(place)) throw;
  }
}

Task<void> add_from_store(std::vector<Part>& parts, Home home, store::Store& shared) {
  for (const store::Entry& entry : co_await provider::shared_folders(shared)) {
    const fs::path path = entry.key;
    if (path.has_filename()) {
      add_file(parts, path, entry.value);
    } else {
      parts.push_back({.kind = PartKind::folder, .name = path.parent_path()});
    }
  }
  async::SystemClock clock;
  const auto pool = provider::pool_at(site_of(home, clock, &shared));
  const provider::PoolHosts hosts = co_await pool->read();
  if (hosts.empty()) co_return;
  const fs::path file = provider::PoolFile("").path();
  parts.push_back({.kind = PartKind::folder, .name = file.parent_path()});
  add_file(parts, file, provider::PoolFile::text_of(hosts));
}

}  // namespace

Task<std::vector<Part>> parts_of_home(Home home, store::Store& store) {
  std::vector<Part> parts;
  for (const char* path : vital_files) add_file(parts, path, read_file(home.root() / path));
  add_if_there(parts, home, "current-model");
  if (const auto shared = providers_part(store, home)) {
    co_await add_from_store(parts, home, *shared);
    co_return parts;
  }
  add_if_there(parts, home, "pool");
  if (!provider::is_hosted(home.settings().value().provider)) add_if_there(parts, home, "machines");
  co_return parts;
}

bool is_backed_up(const fs::path& path) {
  if (path.empty() || path != path.lexically_normal()) return false;
  return std::ranges::count(vital_files, path.string()) > 0 ||
         std::ranges::count(optional_files, path.begin()->string()) > 0;
}

}  // namespace drover::controller::backup
