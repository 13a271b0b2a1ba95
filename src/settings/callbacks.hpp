#pragma once

#include "settings/settings.hpp"

namespace drover::settings {

/// Leaves only the callbacks that drover has, by their short names, and warns of the others.
void keep_native_callbacks(Settings& settings, const data::Warn& warn);

/// Warns of the plugins in this folder that Ansible would run without any setting naming them.
void warn_of_callback_files(const fs::path& folder, const data::Warn& warn);

}  // namespace drover::settings
