// Paths as Python's os.path treats them, and files on the control node.

#include <glob.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"

namespace drover::jinja::ansible {

namespace {

using PathParts = std::vector<std::string>;
using TextPair = std::pair<std::string, std::string>;

const std::string& path_in(const Value& value) {
  if (!value.is_string()) {
    throw Error(ErrorKind::invalid, "expected str, bytes or os.PathLike object, not {}",
                value.type_name());
  }
  return value.as_string();
}

Function on_path(const std::function<Value(const std::string&)>& compute) {
  return {[=](const Call& call) { return compute(path_in(sole_input(call))); }};
}

Function on_file(const std::function<Value(const std::string&)>& inspect) {
  return {[=](const Call& call) {
    call.templar.engine().look_outside();
    return inspect(path_in(sole_input(call)));
  }};
}

TextPair cut_at(const std::string& text, std::size_t position) {
  return {text.substr(0, position), text.substr(position)};
}

Value as_tuple(const TextPair& pair) {
  return Value::tuple({pair.first, pair.second});
}

/// The folder and the name. The folder ends in a separator only if it is the root.
TextPair split_name(const std::string& path, const char* separators = "/") {
  auto [folder, name] = cut_at(path, path.find_last_of(separators) + 1);
  const std::size_t last = folder.find_last_not_of(separators);
  if (last != std::string::npos) folder.resize(last + 1);
  return {folder, name};
}

TextPair split_extension(const std::string& path) {
  const std::size_t stem = path.find_first_not_of('.', path.rfind('/') + 1);
  const std::size_t dot = path.rfind('.');
  return cut_at(path, dot != std::string::npos && dot > stem ? dot : path.size());
}

/// The drive is "C:" or "\\host\share".
TextPair split_drive(const std::string& path) {
  const data::Regex drive(R"((?i)[\\/]{2}(?:\?[\\/]UNC[\\/])?[^\\/]*(?:[\\/][^\\/]*)?|[^\\/]:)");
  const auto found = drive.match(path);
  return cut_at(path, found ? found->end : 0);
}

TextPair split_windows_name(const std::string& path) {
  const auto [drive, rest] = split_drive(path);
  const auto [folder, name] = split_name(rest, "\\/");
  return {drive + folder, name};
}

PathParts parts_of_path(const std::string& path) {
  PathParts parts = split(path, '/');
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  return parts;
}

std::string normal_path(const std::string& path) {
  // POSIX gives exactly two leading slashes a meaning of their own.
  const std::size_t slashes = std::min(path.find_first_not_of('/'), path.size());
  const std::string root(slashes > 2 ? 1 : slashes, '/');
  PathParts kept;
  for (std::string& part : parts_of_path(path)) {
    if (part == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (part != ".." || root.empty()) {
      kept.push_back(std::move(part));
    }
  }
  return root.empty() && kept.empty() ? "." : root + join(kept, "/");
}

std::string absolute_path(const std::string& path) {
  return path.starts_with('/') ? path : (fs::current_path() / path).string();
}

/// Follows links as far as they go: unlike `fs::canonical`, it allows one that dangles.
fs::path follow_links(const fs::path& path, int& links_left) {
  fs::path real = "/";
  for (const std::string& part : parts_of_path(path)) {
    real = part == ".." ? real.parent_path() : real / part;
    std::error_code no_link;
    const fs::path target = fs::read_symlink(real, no_link);
    if (!no_link && links_left-- > 0) real = follow_links(real.parent_path() / target, links_left);
  }
  return real;
}

std::string real_path(const std::string& path) {
  int links_left = 40;
  return follow_links(absolute_path(path), links_left);
}

Value relpath_filter(const Call& call) {
  const auto [path, start] = call.bind({"path", {"start", nullptr}});
  const fs::path target = normal_path(absolute_path(path_in(path)));
  const fs::path base = normal_path(absolute_path(start.is_none() ? "." : path_in(start)));
  return normal_path(target.lexically_relative(base));
}

Value path_join_filter(const Call& call) {
  Value pieces = sole_input(call);
  if (pieces.is_string()) return pieces;
  if (!pieces.is_list()) {
    throw Error(ErrorKind::invalid, "|path_join expects string or sequence, got {} instead.",
                pieces.type_name());
  }
  fs::path joined;
  for (const Value& piece : pieces.as_list()) joined /= path_in(piece);
  return joined.string();
}

Value commonpath_filter(const Call& call) {
  const Value paths = sole_input(call);
  if (!paths.is_list() || paths.as_list().empty()) {
    throw Error(ErrorKind::invalid, "|commonpath expects a list of one path or more");
  }
  const std::string& first = path_in(paths.as_list().front());
  PathParts common = parts_of_path(first);
  for (const Value& path : paths.as_list()) {
    if (path_in(path).starts_with('/') != first.starts_with('/')) {
      throw Error(ErrorKind::invalid, "Can't mix absolute and relative paths");
    }
    const PathParts parts = parts_of_path(path.as_string());
    common.erase(std::ranges::mismatch(common, parts).in1, common.end());
  }
  return (first.starts_with('/') ? "/" : "") + join(common, "/");
}

std::string expand_user(const std::string& path) {
  if (!path.starts_with('~')) return path;
  const auto [user, rest] = cut_at(path, std::min(path.find('/'), path.size()));
  const char* home = user == "~" ? std::getenv("HOME") : nullptr;
  if (!home) {
    const passwd* entry = user == "~" ? getpwuid(getuid()) : getpwnam(user.substr(1).c_str());
    if (!entry) return path;
    home = entry->pw_dir;
  }
  std::string expanded = home;
  expanded.resize(expanded.find_last_not_of('/') + 1);
  expanded += rest;
  return expanded.empty() ? "/" : expanded;
}

std::string expand_variables(const std::string& path) {
  std::string expanded;
  std::size_t copied = 0;
  for (const auto& match : data::Regex(R"((?a)\$(?:(\w+)|\{([^}]*)\}))").find_all(path)) {
    const std::string name(match.groups[1].value_or(match.groups[2].value_or("")));
    if (const char* value = std::getenv(name.c_str())) {
      expanded += path.substr(copied, match.begin - copied) + value;
      copied = match.end;
    }
  }
  return expanded + path.substr(copied);
}

bool is_of_type(const std::string& path, fs::file_type type) {
  std::error_code ignored;
  return fs::status(path, ignored).type() == type;
}

List files_matching(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), GLOB_NOESCAPE, nullptr, &found);
  List files;
  for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
    if (is_of_type(path, fs::file_type::regular)) files.emplace_back(path);
  }
  globfree(&found);
  return files;
}

std::optional<struct stat> own_status(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

bool is_link(const std::string& path) {
  const auto status = own_status(path);
  return status && S_ISLNK(status->st_mode);
}

bool is_mount_point(const std::string& path) {
  const auto own = own_status(path);
  const auto parent = own_status(path + "/..");
  return own && parent && !is_link(path) &&
         (own->st_dev != parent->st_dev || own->st_ino == parent->st_ino);
}

Value same_file_test(const Call& call) {
  call.templar.engine().look_outside();
  const auto identity = [](const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) throw errno_error("look at " + path);
    return std::pair(status.st_dev, status.st_ino);
  };
  const auto [one, other] = call.bind({"f1", "f2"});
  return identity(path_in(one)) == identity(path_in(other));
}

}  // namespace

Functions path_filters() {
  using Path = const std::string&;
  return {
      {"basename", on_path([](Path path) { return split_name(path).second; })},
      {"commonpath", {commonpath_filter}},
      {"dirname", on_path([](Path path) { return split_name(path).first; })},
      {"expanduser", on_path(expand_user)},
      {"expandvars", on_path(expand_variables)},
      {"fileglob", on_file(files_matching)},
      {"normpath", on_path(normal_path)},
      {"path_join", {path_join_filter}},
      {"realpath", on_file(real_path)},
      {"relpath", {relpath_filter}},
      {"splitext", on_path([](Path path) { return as_tuple(split_extension(path)); })},
      {"win_basename", on_path([](Path path) { return split_windows_name(path).second; })},
      {"win_dirname", on_path([](Path path) { return split_windows_name(path).first; })},
      {"win_splitdrive", on_path([](Path path) { return as_tuple(split_drive(path)); })},
  };
}

Functions path_tests() {
  using Path = const std::string&;
  Functions tests{
      {"abs", on_path([](Path path) { return path.starts_with('/'); })},
      {"directory", on_file([](Path path) { return is_of_type(path, fs::file_type::directory); })},
      {"exists", on_file([](Path path) { return access(path.c_str(), F_OK) == 0; })},
      {"file", on_file([](Path path) { return is_of_type(path, fs::file_type::regular); })},
      {"link", on_file(is_link)},
      {"link_exists", on_file([](Path path) { return own_status(path).has_value(); })},
      {"mount", on_file(is_mount_point)},
      {"same_file", {same_file_test}},
  };
  for (const std::string name : {"abs", "file", "link", "mount", "same_file"}) {
    tests.emplace("is_" + name, tests.at(name));
  }
  tests.emplace("is_dir", tests.at("directory"));
  return tests;
}

}  // namespace drover::jinja::ansible
