#include "modules/builtin/account_tools.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

/// A login's PATH often lacks the folders that these are in.
std::string account_tool_path(const std::string& name) {
  if (const std::optional<std::string> found = find_program(name)) return *found;
  for (const std::string folder : {"/usr/sbin/", "/sbin/"}) {
    if (access((folder + name).c_str(), X_OK) == 0) return folder + name;
  }
  throw Error(ErrorKind::not_found, "this host has no {}", name)
      .with_hint("install its shadow or passwd package");
}

}  // namespace

void change_accounts(Context& context, std::vector<std::string> argv, std::string_view input) {
  if (!context.check_mode) {
    argv.front() = account_tool_path(argv.front());
    const ProgramOutput output = run_program({.argv = argv, .input = input});
    if (output.status != 0) {
      context.result.set("rc", output.status);
      throw Error(ErrorKind::failed, "{}", trim(output.err + output.out));
    }
    context.accounts = {};
  }
  context.changed = true;
}

const std::string& account_name(const Context& context) {
  const std::string& name = context.args.text("name");
  // Digits alone would be looked up as an id, and so find somebody else.
  if (name.empty() || name.starts_with('-') || name.find_first_of(":\n") != std::string::npos ||
      parse_integer(name)) {
    throw Error(ErrorKind::invalid, "'{}' cannot be the name of a user or group", name);
  }
  return name;
}

}  // namespace drover::modules
