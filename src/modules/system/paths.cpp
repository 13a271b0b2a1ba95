#include "modules/system/paths.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "modules/system/accounts.hpp"

namespace drover::modules {
namespace {

std::string expand_variables(std::string_view text) {
  std::string expanded;
  for (std::size_t dollar = text.find('$'); dollar != text.npos; dollar = text.find('$')) {
    expanded += text.substr(0, dollar);
    text.remove_prefix(dollar);
    std::size_t end = 1;
    std::string name;
    if (text.starts_with("${") && text.find('}') != text.npos) {
      end = text.find('}') + 1;
      name = text.substr(2, end - 3);
    } else {
      const auto is_word = [](unsigned char letter) {
        return std::isalnum(letter) || letter == '_';
      };
      while (end < text.size() && is_word(text[end])) ++end;
      name = text.substr(1, end - 1);
    }
    const char* value = std::getenv(name.c_str());
    expanded += value != nullptr ? std::string_view(value) : text.substr(0, end);
    text.remove_prefix(end);
  }
  return expanded.append(text);
}

std::optional<std::string> home_of(const std::string& name) {
  if (const char* home = std::getenv("HOME"); home != nullptr && name.empty()) return home;
  Accounts accounts;
  const std::optional<Account> user = name.empty() ? accounts.user(getuid()) : accounts.user(name);
  return user ? std::optional(user->home) : std::nullopt;
}

}  // namespace

std::optional<FileStatus> own_status(const std::string& path) {
  FileStatus status{};
  return lstat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

std::optional<FileStatus> target_status(const std::string& path) {
  FileStatus status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

bool path_exists(const std::string& path) {
  return target_status(path).has_value();
}

bool is_folder(const std::string& path) {
  const std::optional<FileStatus> status = target_status(path);
  return status && S_ISDIR(status->st_mode);
}

bool is_link(const std::string& path) {
  const std::optional<FileStatus> status = own_status(path);
  return status && S_ISLNK(status->st_mode);
}

bool is_readable(const std::string& path) {
  return access(path.c_str(), R_OK) == 0;
}

std::string join_path(const std::string& folder, const std::string& name) {
  if (folder.empty() || name.starts_with('/')) return name;
  return folder.ends_with('/') ? folder + name : folder + '/' + name;
}

std::string base_name(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

std::string folder_of(const std::string& path) {
  const std::string folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder;
}

std::string real_path(const std::string& path) {
  constexpr int most_links = 40;
  std::string real = path;
  for (int links = 0; links < most_links && is_link(real); ++links) {
    real = join_path(folder_of(real), link_target(real));
  }
  std::error_code error;
  const fs::path canonical = fs::weakly_canonical(fs::absolute(real), error);
  return error ? real : canonical.string();
}

std::string link_target(const std::string& path) {
  return fs::read_symlink(path);
}

std::string expand_path(std::string_view path) {
  std::string expanded = expand_variables(path);
  if (!expanded.starts_with('~')) return expanded;
  const std::size_t slash = std::min(expanded.find('/'), expanded.size());
  std::optional<std::string> home = home_of(expanded.substr(1, slash - 1));
  if (!home) return expanded;
  if (home->ends_with('/') && slash < expanded.size()) home->pop_back();
  return *home + expanded.substr(slash);
}

std::vector<std::string> names_in(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
  if (!stream) throw errno_error("list " + folder);
  std::vector<std::string> names;
  while (const dirent* entry = readdir(stream.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> missing_folders(const std::string& folder) {
  std::vector<std::string> missing;
  fs::path reached;
  for (const fs::path& part : fs::path(folder)) {
    reached /= part;
    if (!part.empty() && part != "." && part != ".." && !path_exists(reached)) {
      missing.push_back(reached);
    }
  }
  return missing;
}

std::string read_if_possible(const std::string& path) {
  std::string text;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 8192> buffer;
  while (file) {
    const ssize_t count = read(file.get(), buffer.data(), buffer.size());
    if (count <= 0) break;
    text.append(buffer.data(), count);
  }
  return text;
}

void read_in_pieces(const std::string& path, const std::function<void(std::string_view)>& take) {
  const Descriptor file = open_file(path, O_RDONLY);
  std::array<char, std::size_t{64} * 1024> buffer;
  for (;;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), buffer.data(), buffer.size()));
    if (count < 0) throw errno_error("read " + path);
    if (count == 0) return;
    take({buffer.data(), static_cast<std::size_t>(count)});
  }
}

mode_t current_umask() {
  const mode_t mask = umask(0);
  umask(mask);
  return mask;
}

std::string scratch_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && is_folder(folder) ? folder : "/tmp";
}

}  // namespace drover::modules
