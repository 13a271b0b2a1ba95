#pragma once

// The flags that Ansible's programs share, and how they override the settings.

#include "cli/command.hpp"
#include "settings/settings.hpp"

namespace drover::cli {

// Each adds to the command's own flags, and includes those of the one before it.
std::vector<Flag> with_inventory_flags(std::vector<Flag> own);
std::vector<Flag> with_run_flags(std::vector<Flag> own);

/// ansible.cfg, the environment and the flags. A fault in them sets the exit status, and is thrown.
settings::Settings settings_of(Invocation& call);

data::Dict extra_variables(const Arguments& arguments, data::Loader& loader, bool merge);

/// For before there is a `Display`.
data::Warn plain_warnings(const Console& console);

Flag tags_flag();
Flag skip_tags_flag();

}  // namespace drover::cli
