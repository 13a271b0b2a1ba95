#include "charm/archive.hpp"

#include <fcntl.h>

#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "charm/contents.hpp"
#include "charm/reading.hpp"

namespace drover::charm {
namespace {

/// The files that the agent may run, with links followed.
std::set<std::string> hook_files(const Contents& contents) {
  const std::set<fs::path> folders{follow_links(contents, "hooks"),
                                   follow_links(contents, "actions")};
  std::set<std::string> files;
  for (const auto& [path, member] : contents) {
    const bool is_hook = path == "dispatch" || folders.contains(fs::path(path).parent_path());
    if (is_hook && find_file(contents, path) != nullptr) files.insert(follow_links(contents, path));
  }
  return files;
}

/// The kernel would fail on these with "No such file or directory", far from the cause.
void check_script(std::string_view script, const fs::path& file) {
  const Place place{.file = file, .line = 1, .column = 1};
  if (script.starts_with("\xEF\xBB\xBF#!") || script.starts_with("\xFF\xFE#") ||
      script.starts_with(std::string_view("\xFE\xFF\0#", 4))) {
    throw Error(ErrorKind::invalid, "the hook cannot run: it has a byte order mark before its '#!'")
        .with_hint("save it as UTF-8 without a BOM")
        .at(place);
  }
  if (script.starts_with("#!") && script.find('\r') < script.find('\n')) {
    throw Error(ErrorKind::invalid, "the hook cannot run: it has Windows line endings (CRLF)")
        .with_hint("save it with LF line endings, or run: sed -i 's/\\r$//' FILE")
        .at(place);
  }
}

Archive checked_archive(std::string bytes, const Contents& contents, const fs::path& origin) {
  check_size(contents.size(), bytes.size(), largest_archive);
  Archive archive{.id = sha256(bytes), .metadata = read_metadata(contents, origin)};
  archive.bytes = std::move(bytes);
  for (const std::string& hook : hook_files(contents)) {
    check_script(contents.at(hook).data, origin / hook);
  }
  return archive;
}

Error no_such_charm(const fs::path& path) {
  const fs::path given = path.has_filename() ? path : path.parent_path();
  const fs::path parent = given.parent_path();
  std::set<std::string> charms;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(parent / ".", unreadable)) {
    if (entry.path().extension() == ".charm" ||
        fs::exists(entry.path() / "metadata.yaml", unreadable)) {
      charms.insert(entry.path().filename());
    }
  }
  Error error(ErrorKind::not_found, "there is no charm at {}", path.string());
  if (const auto near = closest_match(given.filename().string(), {charms.begin(), charms.end()})) {
    return std::move(error).with_hint("did you mean '{}'?", *near);
  }
  return std::move(error).with_hint(
      "give the path of a charm's folder or .charm file; drover downloads no charms");
}

Archive load_charm_folder(const fs::path& folder) {
  // Before reading what may be a whole disk.
  if (!fs::exists(folder / "metadata.yaml")) {
    Error error(ErrorKind::invalid, "{} is not a charm: it has no metadata.yaml", folder.string());
    if (fs::exists(folder / "charmcraft.yaml")) {
      throw std::move(error).with_hint("run `charmcraft pack` there, and give the .charm file");
    }
    if (fs::exists(folder / "bundle.yaml")) {
      throw std::move(error).with_hint("it is a bundle, which `drover up` takes");
    }
    throw std::move(error);
  }
  const Contents contents = read_folder(folder);
  return checked_archive(write_zip(contents), contents, folder);
}

Archive load_charm_file(const fs::path& file) {
  if (!fs::is_regular_file(file)) {
    throw Error(ErrorKind::invalid, "{} is neither a folder nor a .charm file", file.string());
  }
  check_size(0, fs::file_size(file), largest_archive);
  std::string bytes = read_file(file);
  const Contents contents = read_zip(bytes);
  return checked_archive(std::move(bytes), contents, file);
}

// Modes are set whatever the umask, since a charm's service may run as another user.

void make_folders(const fs::path& root, const fs::path& inside) {
  fs::path folder = root;
  for (const fs::path& name : inside) {
    folder /= name;
    if (fs::create_directory(folder)) fs::permissions(folder, static_cast<fs::perms>(0755));
  }
}

void write_member(const Member& member, const fs::path& root, const fs::path& inside) {
  make_folders(root, member.kind == Member::Kind::folder ? inside : inside.parent_path());
  const fs::path path = root / inside;
  if (member.kind == Member::Kind::link) fs::create_symlink(member.data, path);
  if (member.kind != Member::Kind::file) return;
  write_all(open_file(path, O_WRONLY | O_CREAT | O_EXCL).get(), member.data);
  fs::permissions(path, static_cast<fs::perms>(member.executable ? 0755 : 0644));
}

}  // namespace

Archive load_archive(const fs::path& path) {
  if (!fs::exists(path)) throw no_such_charm(path);
  try {
    return fs::is_directory(path) ? load_charm_folder(path) : load_charm_file(path);
  } catch (Error& error) {
    if (!error.place()) error.add_frame("while reading the charm " + path.string());
    throw;
  }
}

Archive open_archive(std::string bytes) {
  check_size(0, bytes.size(), largest_archive);
  const Contents contents = read_zip(bytes);
  return checked_archive(std::move(bytes), contents, "");
}

void unpack(std::string_view bytes, const fs::path& folder) {
  Contents contents = read_zip(bytes);
  for (const std::string& hook : hook_files(contents)) contents.at(hook).executable = true;
  const int revision = read_metadata(contents, "").revision;
  contents[follow_links(contents, "revision")].data = fmt::format("{}\n", revision);

  // What is there already may be a link to anywhere.
  if (!fs::create_directories(folder) && !fs::is_empty(folder)) {
    throw Error(ErrorKind::already_exists, "cannot unpack a charm into {}: it is not empty",
                folder.string());
  }
  for (const auto& [path, member] : contents) write_member(member, folder, path);
}

std::string read_resource(const fs::path& file) {
  if (!fs::is_regular_file(file)) {
    throw Error(ErrorKind::not_found, "there is no file {} to be a resource", file.string())
        .with_hint("drover cannot fetch resources from Charmhub: give a file's path");
  }
  if (fs::file_size(file) > largest_archive) {
    throw Error(ErrorKind::limit, "a resource may be at most {} MB", largest_archive >> 20U);
  }
  return read_file(file);
}

}  // namespace drover::charm
