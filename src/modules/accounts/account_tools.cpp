#include "modules/accounts/account_tools.hpp"

#include "base/text.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {

void change_accounts(Context& context, std::vector<std::string> argv, std::string_view input) {
  if (!context.check_mode) {
    argv.front() = require_tool(argv.front(), "shadow or passwd");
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
