#pragma once

// A charm's files in memory, between a folder or a zip file and the checks.

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace drover::charm {

constexpr std::size_t most_members = 100'000;
constexpr std::size_t most_unpacked_bytes = 512 * 1024 * 1024;
constexpr std::size_t longest_path = 1024;
constexpr std::size_t deepest_path = 100;

struct Member {
  enum class Kind { file, folder, link };

  Kind kind = Kind::file;
  bool executable = false;
  std::string data;  ///< A file's bytes, or a link's target.

  bool operator==(const Member&) const = default;
};

/// By path from the charm's root, so a folder comes before what is in it.
using Contents = std::map<std::string, Member>;

/// Throws `limit` for a charm that has grown too large.
void check_size(std::size_t members, std::size_t bytes, std::size_t most_bytes);

/// A zip entry's name as a key of `Contents`: empty for the root itself. Throws `invalid` for one
/// that is absolute or has "..".
std::string member_path(const std::string& name);

/// Throws `invalid` unless making each member in turn stays inside the charm, as does each link.
void check_confined(const Contents& contents);

/// The path that is left when every link on the way has been followed.
std::string follow_links(const Contents& contents, const std::string& path);

/// The file that `path` leads to, if it leads to one.
const Member* find_file(const Contents& contents, const std::string& path);

/// Takes a member's path from the folder.
using MemberFilter = std::function<bool(const fs::path&)>;

Contents read_folder(const fs::path& folder, const MemberFilter& is_wanted = nullptr);

/// One file, with links followed. Throws `limit` above the size of an archive.
Member read_member_file(const fs::path& file);

/// Checked with `check_confined`.
Contents read_zip(std::string_view bytes);

/// The same contents always give the same bytes.
std::string write_zip(const Contents& contents);

}  // namespace drover::charm
