#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// The modules for files, commands and facts.
Catalog builtin_catalog();

Module assemble_module();
Module async_status_module();
Module blockinfile_module();
Module command_module();
Module copy_module();
Module file_module();
Module find_module();
Module lineinfile_module();
Module ping_module();
Module python_module();
Module replace_module();
Module setup_module();
Module shell_module();
Module slurp_module();
Module stat_module();
Module tempfile_module();
Module wait_for_module();

}  // namespace drover::modules
