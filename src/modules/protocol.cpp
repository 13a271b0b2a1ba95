#include "modules/protocol.hpp"

#include <algorithm>
#include <array>

namespace drover::modules {
namespace {

// Kept apart from the modules themselves, which drover need not link to know their names.
constexpr std::array<std::string_view, 18> native_modules{
    "assemble", "async_status", "blockinfile", "command",  "copy",    "file",
    "find",     "group",        "lineinfile",  "ping",     "replace", "setup",
    "shell",    "slurp",        "stat",        "tempfile", "user",    "wait_for"};

}  // namespace

bool is_native(const std::string& module) {
  return std::ranges::find(native_modules, module) != native_modules.end();
}

std::vector<std::string> native_names() {
  return {native_modules.begin(), native_modules.end()};
}

}  // namespace drover::modules
