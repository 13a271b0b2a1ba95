#pragma once

// What a folder is, and what to call it.

#include "base/files.hpp"

namespace drover::role::packing {

/// In a folder, it makes a reusable charm of a role.
constexpr const char* definition_file = "role.yaml";

/// Whether it has any of the subfolders that Ansible reads a role from.
bool is_role_folder(const fs::path& folder);

/// The nearest thing to `text` that can name an application.
std::string as_application_name(std::string_view text);

}  // namespace drover::role::packing
