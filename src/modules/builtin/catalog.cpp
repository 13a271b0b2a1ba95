#include "modules/builtin/catalog.hpp"

namespace drover::modules {

Catalog builtin_catalog() {
  return {
      {"_python", python_module()},
      {"assemble", assemble_module()},
      {"async_status", async_status_module()},
      {"blockinfile", blockinfile_module()},
      {"command", command_module()},
      {"copy", copy_module()},
      {"file", file_module()},
      {"find", find_module()},
      {"lineinfile", lineinfile_module()},
      {"ping", ping_module()},
      {"replace", replace_module()},
      {"setup", setup_module()},
      {"shell", shell_module()},
      {"slurp", slurp_module()},
      {"stat", stat_module()},
      {"tempfile", tempfile_module()},
      {"wait_for", wait_for_module()},
  };
}

}  // namespace drover::modules
