#pragma once

#include <sys/stat.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace drover::modules {

// Paths are strings, since results show them as the playbook wrote them.

using FileStatus = struct stat;

/// Of a link itself. None if it cannot be had, and `errno` says why.
std::optional<FileStatus> own_status(const std::string& path);

/// Of what a link leads to.
std::optional<FileStatus> target_status(const std::string& path);

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
bool is_link(const std::string& path);
bool is_readable(const std::string& path);

std::string join_path(const std::string& folder, const std::string& name);
std::string base_name(const std::string& path);

/// "." for a bare name.
std::string folder_of(const std::string& path);

/// Absolute and with every link followed, also one that leads to nothing.
std::string real_path(const std::string& path);
std::string link_target(const std::string& path);

/// `$NAME` and `${NAME}` where they are set, then a leading `~` or `~user`.
std::string expand_path(std::string_view path);

/// Sorted. Throws if the folder cannot be read.
std::vector<std::string> names_in(const std::string& folder);

/// The folders, outermost first, that must be made for this one to exist.
std::vector<std::string> missing_folders(const std::string& folder);

/// Empty if the file cannot be read. Quick for the small files of /proc, /sys and /etc.
std::string read_if_possible(const std::string& path);

/// Passes a file's content on in pieces, so that its size does not matter.
void read_in_pieces(const std::string& path, const std::function<void(std::string_view)>& take);

mode_t current_umask();

/// $TMPDIR, or /tmp.
std::string scratch_folder();

}  // namespace drover::modules
