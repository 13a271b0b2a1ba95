#include "modules/accounts/account_tools.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

void add_tool_output(data::Dict& result, const char* stream, const std::string& text) {
  if (text.empty()) return;
  const data::Value earlier = result.get(stream);
  result.set(stream, earlier.is_string() ? earlier.as_string() + text : text);
}

}  // namespace

void change_accounts(Context& context, std::vector<std::string> argv, std::string_view input) {
  if (!context.check_mode) {
    const bool is_libuser = argv.front().starts_with("luser") || argv.front().starts_with("lgroup");
    argv.front() = require_tool(argv.front(), is_libuser ? "libuser" : "shadow or passwd");
    const ProgramOutput output = run_program({.argv = argv, .input = input});
    if (output.status != 0) {
      context.result.update({{"name", context.args.text("name")}, {"rc", output.status}});
      throw Error(ErrorKind::failed, "{}", trim(output.err + output.out));
    }
    add_tool_output(context.result, "stdout", output.out);
    add_tool_output(context.result, "stderr", output.err);
    context.accounts = {};
  }
  context.changed = true;
}

void leave_numeric_name_to_python(const std::string& name) {
  if (parse_integer(name))
    leave_to_python(fmt::format("the account's name '{}' is a number", name));
}

const std::string& account_name(const Context& context) {
  const std::string& name = context.args.text("name");
  if (name.empty() || name.starts_with('-') || name.find_first_of(":\n") != std::string::npos) {
    throw Error(ErrorKind::invalid, "'{}' cannot be the name of a user or group", name);
  }
  leave_numeric_name_to_python(name);
  return name;
}

void check_account_tools(const Context& context, std::initializer_list<const char*> shadow_only) {
  if (!find_tool("useradd") && find_tool("busybox")) {
    leave_to_python("this host has BusyBox's tools for accounts, and not shadow's");
  }
  if (!context.args.flag("local")) return;
  for (const char* option : shadow_only) {
    if (data::is_truthy(context.args.value(option))) {
      throw Error(ErrorKind::invalid, "'{}' can not be used with 'local'", option);
    }
  }
}

std::string account_tool(const Context& context, const std::string& name) {
  return context.args.flag("local") ? "l" + name : name;
}

void override_login_defaults(const Arguments& args, std::initializer_list<const char*> options,
                             std::vector<std::string>& argv) {
  for (const char* option : options) {
    if (!args.has(option)) continue;
    argv.insert(argv.end(), {"-K", to_upper(option) + "=" + data::to_str(args.value(option))});
  }
}

std::vector<std::string> local_account_fields(const std::string& file, const std::string& name) {
  const std::string start = name + ":";
  for (const std::string& line : bare_lines(read_file(file))) {
    if (line.starts_with(start)) return split(line, ':');
  }
  return {};
}

void echo_options(Context& context, std::initializer_list<const char*> options) {
  for (const char* option : options) context.result.set(option, context.args.value(option));
}

}  // namespace drover::modules
