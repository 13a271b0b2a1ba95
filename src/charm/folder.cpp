// A charm's folder, read for packing.

#include <algorithm>
#include <array>
#include <set>

#include "charm/archive.hpp"
#include "charm/contents.hpp"

namespace drover::charm {
namespace {

/// Other tools' records, which change while the charm does not.
constexpr std::array<std::string_view, 7> left_out{".git", ".hg",         ".bzr",     ".svn",
                                                   ".tox", "__pycache__", ".DS_Store"};

bool climbs_out(const fs::path& relative) {
  return relative.empty() || *relative.begin() == "..";
}

class FolderReader {
 public:
  FolderReader(const fs::path& root, const MemberFilter& is_wanted)
      : root_(fs::canonical(root)), is_wanted_(is_wanted) {}

  Contents read() && {
    read_children("");
    return std::move(contents_);
  }

 private:
  void read_children(const fs::path& name) {
    const fs::path real = fs::canonical(root_ / name);
    if (!open_folders_.insert(real).second) {
      throw Error(ErrorKind::invalid, "links in the charm lead in a circle, at '{}'",
                  name.string());
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(real)) {
      const std::string child = entry.path().filename();
      if (std::ranges::find(left_out, child) != left_out.end()) continue;
      if (!is_wanted_ || is_wanted_(name / child)) read_member(name / child);
    }
    open_folders_.erase(real);
  }

  /// Whether the link will mean the same wherever the charm is unpacked.
  bool stays_inside(const fs::path& name) const {
    const fs::path link = root_ / name;
    const fs::path target = fs::read_symlink(link);
    if (target.is_absolute() || fs::canonical(link.parent_path()) != link.parent_path()) {
      return false;
    }
    std::error_code circle;  // Which `check_confined` reports.
    const fs::path real = fs::weakly_canonical(link.parent_path() / target, circle);
    return !climbs_out((name.parent_path() / target).lexically_normal()) &&
           (circle || !climbs_out(real.lexically_relative(root_)));
  }

  void read_member(const fs::path& name) {
    const fs::path path = root_ / name;
    if (fs::is_symlink(path) && stays_inside(name)) {
      add(name, {.kind = Member::Kind::link, .data = fs::read_symlink(path)});
      return;
    }

    const fs::file_status status = fs::status(path);
    if (fs::is_directory(status)) {
      add(name, {.kind = Member::Kind::folder});
      read_children(name);
    } else if (fs::is_regular_file(status)) {
      bytes_ += fs::file_size(path);
      check_size(contents_.size(), bytes_, largest_archive);
      add(name, read_member_file(path));
    } else if (!fs::exists(status)) {
      throw Error(ErrorKind::invalid, "the charm's link '{}' leads to {}, which does not exist",
                  name.string(), fs::read_symlink(path).string());
    } else {
      throw Error(ErrorKind::invalid, "the charm's '{}' is not a file, a folder or a link",
                  name.string());
    }
  }

  void add(const fs::path& name, Member member) {
    contents_.emplace(member_path(name), std::move(member));
    check_size(contents_.size(), bytes_, largest_archive);
  }

  fs::path root_;
  const MemberFilter& is_wanted_;
  Contents contents_;
  std::size_t bytes_ = 0;
  std::set<fs::path> open_folders_;
};

}  // namespace

Member read_member_file(const fs::path& file) {
  check_size(0, fs::file_size(file), largest_archive);
  const fs::perms mode = fs::status(file).permissions();
  return {.executable = (mode & fs::perms::owner_exec) != fs::perms::none, .data = read_file(file)};
}

Contents read_folder(const fs::path& folder, const MemberFilter& is_wanted) {
  try {
    Contents contents = FolderReader(folder, is_wanted).read();
    check_confined(contents);
    return contents;
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorKind::failed, "cannot read {}: {}", error.path1().string(),
                error.code().message());
  }
}

}  // namespace drover::charm
