#pragma once

#include <sys/types.h>

#include "modules/system/accounts.hpp"

namespace drover::modules {

// Root's work on files in folders that a user controls, such as ~/.ssh. A link that a user made is
// followed only to what the same user owns; any other throws `refused`. Since the user may swap
// names at any moment, all of it goes through descriptors, where `install_file` goes by paths.

/// None if there is no such file.
std::optional<std::string> read_guarded(const std::string& path);

/// Makes the folder if it is missing, and gives it to the user alone.
void give_private_folder(const std::string& path, const Account& owner);

struct GuardedWriting {
  Account owner;
  mode_t mode = 0600;
  bool follows_link = false;  ///< Or else a link at the path is replaced.
};

/// Replaces the file in one step, and makes the folders that it needs.
void write_guarded(const std::string& path, std::string_view bytes, const GuardedWriting& how);

}  // namespace drover::modules
