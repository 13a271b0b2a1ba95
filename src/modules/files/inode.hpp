#pragma once

#include <optional>
#include <string>
#include <vector>

namespace drover::modules {

// What a file has beside its `stat`: the flags of chattr(1), extended attributes, a SELinux label.

/// None for a kind of file, or a file system, that has no flags.
std::optional<unsigned> inode_flags(const std::string& path);
std::optional<unsigned> inode_generation(const std::string& path);

/// Returns false on failure, and leaves `errno` set.
bool set_inode_flags(const std::string& path, unsigned flags);

/// The flags after a change such as "+i", "-a" or "A". Throws `invalid`.
unsigned changed_flags(unsigned flags, std::string_view change);

std::string flag_letters(unsigned flags);
std::vector<std::string> flag_names(unsigned flags);

/// Access lists and labels too, as far as this user may set them.
void copy_extended_attributes(const std::string& from, const std::string& to);

bool selinux_is_enabled();

/// User, role, type and perhaps level. Empty without SELinux.
std::vector<std::string> selinux_label(const std::string& path);

/// The label that the policy gives this path.
std::vector<std::string> default_selinux_label(const std::string& path);
void set_selinux_label(const std::string& path, const std::vector<std::string>& label);

}  // namespace drover::modules
