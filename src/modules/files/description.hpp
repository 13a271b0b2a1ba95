#pragma once

#include "data/value.hpp"
#include "modules/system/accounts.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {

/// "absent", "link", "directory", "hard" (a file with more names than one) or "file".
std::string state_of(const std::string& path);

/// The owner, mode, size and state that a result with a path has. Empty if there is no such file.
data::Dict summarise_file(const std::string& path, Accounts& accounts);

/// The fields that `stat` and `find` share.
data::Dict describe_status(const FileStatus& status, Accounts& accounts);

}  // namespace drover::modules
