// Where a task's files are found.

#include <iconv.h>
#include <pwd.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "jinja/lookups/lookups.hpp"

namespace drover::jinja {
namespace lookup {
namespace {

std::vector<fs::path> places_for_file(const Templar& templar, const std::string& subfolder,
                                      const std::string& name) {
  if (name.empty()) return {};
  if (name.starts_with('/') || name.starts_with('~')) return {expand_home(name).lexically_normal()};
  const bool is_in_subfolder = subfolder.empty() || name.substr(0, name.find('/')) == subfolder;
  std::vector<fs::path> places;
  for (const fs::path& folder : search_folders(templar)) {
    if (!is_in_subfolder) places.push_back(folder / subfolder / name);
    places.push_back(folder / name);
  }
  return places;
}

Error missing_file(ErrorKind kind, const Templar& templar, const std::string& subfolder,
                   const std::string& name) {
  Error error(kind,
              "Could not find or access '{}' on the Ansible Controller: No such file or directory",
              name);
  std::vector<std::string> neighbours;
  for (const fs::path& place : places_for_file(templar, subfolder, name)) {
    error.add_frame(fmt::format("looked for {}", place.string()));
    std::error_code unreadable;
    for (const auto& entry : fs::directory_iterator(place.parent_path(), unreadable)) {
      neighbours.push_back(entry.path().filename());
    }
  }
  const auto nearest = closest_match(fs::path(name).filename().string(), neighbours);
  if (!nearest) return error;
  return std::move(error).with_hint("did you mean '{}'?",
                                    fs::path(name).replace_filename(*nearest).string());
}

std::string decoded(std::string bytes, std::string encoding) {
  encoding = to_lower(encoding);
  std::ranges::replace(encoding, '_', '-');
  if (encoding.starts_with("utf-8") || encoding == "utf8") return bytes;
  if (encoding == "latin-1") encoding = "latin1";

  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw Error(ErrorKind::invalid, "unknown encoding: {}", encoding);
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string text(bytes.size() * 4, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter.get(), &from, &unread, &to, &room);
  if (unread > 0) {
    throw Error(ErrorKind::invalid, "byte {} of the file is not {}", bytes.size() - unread + 1,
                encoding);
  }
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::vector<fs::path> search_folders(const Templar& templar) {
  std::vector<fs::path> folders;
  const auto add = [&](const fs::path& given) {
    fs::path folder = fs::absolute(given.empty() ? "." : given).lexically_normal();
    if (!folder.has_filename()) folder = folder.parent_path();
    if (std::ranges::count(folders, folder) == 0) folders.push_back(std::move(folder));
  };
  if (const auto path = templar.variables().find("ansible_search_path")) {
    for (const Value& folder : path->as_list()) add(folder.as_string());
  }
  add(templar.engine().options().base_folder);
  return folders;
}

fs::path expand_home(const std::string& path) {
  if (!path.starts_with('~')) return path;
  const std::string user = path.substr(1, path.find('/') - 1);
  const passwd* account = user.empty() ? nullptr : getpwnam(user.c_str());
  const char* home = user.empty() ? std::getenv("HOME") : nullptr;
  if (account != nullptr) home = account->pw_dir;
  return home == nullptr ? path : home + path.substr(user.size() + 1);
}

std::optional<fs::path> search_file(const Templar& templar, const std::string& subfolder,
                                    const std::string& name) {
  for (const fs::path& place : places_for_file(templar, subfolder, name)) {
    std::error_code unreadable;
    if (fs::exists(place, unreadable)) return place;
  }
  return std::nullopt;
}

fs::path require_file(const Templar& templar, const std::string& subfolder,
                      const std::string& name) {
  if (auto found = search_file(templar, subfolder, name)) return std::move(*found);
  throw missing_file(ErrorKind::invalid, templar, subfolder, name);
}

std::string read_table_file(const Templar& templar, const Options& options) {
  const fs::path path = require_file(templar, "files", options.text("file"));
  const std::string text =
      decoded(templar.engine().options().loader.read(path), options.text("encoding"));
  return std::string(without_bom(text));
}

}  // namespace lookup

fs::path Templar::find_file(const std::string& subfolder, const std::string& name) const {
  if (auto found = lookup::search_file(*this, subfolder, name)) return std::move(*found);
  throw lookup::missing_file(ErrorKind::not_found, *this, subfolder, name);
}

}  // namespace drover::jinja
