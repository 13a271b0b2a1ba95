#include "modules/accounts/account_tools.hpp"

namespace drover::modules {
namespace {

std::optional<Account> managed_group(Context& context, const std::string& name) {
  if (context.args.flag("local") && local_account_fields("/etc/group", name).empty()) return {};
  return context.accounts.group(name);
}

/// The options of `groupadd` or `groupmod` that give it its id.
std::vector<std::string> group_id_options(Context& context, const std::string& name) {
  const std::string id = std::to_string(context.args.integer("gid"));
  if (context.args.flag("non_unique")) return {"-g", id, "-o"};
  // libuser does not look beyond the local files.
  const auto holder = context.args.flag("local") ? context.accounts.group(id) : std::nullopt;
  if (holder && holder->name != name) {
    throw Error(ErrorKind::already_exists, "GID '{}' already exists with group '{}'", id,
                holder->name);
  }
  return {"-g", id};
}

void make_group_present(Context& context, const std::string& name,
                        const std::optional<Account>& present) {
  const Arguments& args = context.args;
  std::vector<std::string> argv;
  if (args.has("gid") && (!present || present->id != args.integer("gid"))) {
    argv = group_id_options(context, name);
  }
  if (!present) {
    if (args.flag("system")) argv.emplace_back("-r");
    override_login_defaults(args, {"gid_min", "gid_max"}, argv);
  } else if (argv.empty()) {
    return;
  }
  argv.insert(argv.begin(), account_tool(context, present ? "groupmod" : "groupadd"));
  argv.push_back(name);
  change_accounts(context, argv);
}

void remove_group(Context& context, const std::string& name) {
  std::vector<std::string> argv{account_tool(context, "groupdel")};
  if (context.args.flag("force")) argv.emplace_back("-f");
  argv.push_back(name);
  change_accounts(context, argv);
}

void run_group(Context& context) {
  const Arguments& args = context.args;
  const std::string& name = account_name(context);
  check_account_tools(context, {"gid_min", "gid_max", "force", "non_unique"});
  if (args.flag("non_unique") && !args.has("gid")) {
    throw Error(ErrorKind::invalid, "non_unique is True but all of the following are missing: gid");
  }

  const std::optional<Account> before = managed_group(context, name);
  const bool is_wanted = args.text("state") == "present";
  if (is_wanted) {
    make_group_present(context, name, before);
  } else if (before) {
    remove_group(context, name);
  }
  if (context.check_mode && is_wanted != before.has_value()) return;
  echo_options(context, {"name", "state"});
  if (const auto group = is_wanted ? context.accounts.group(name) : std::nullopt) {
    context.result.update({{"gid", group->id}, {"system", args.flag("system")}});
  }
}

}  // namespace

Module group_module() {
  return {.spec = {.options = {{.name = "name", .required = true},
                               {.name = "state",
                                .fallback = "present",
                                .choices = {"absent", "present"}},
                               {.name = "gid", .type = OptionType::integer},
                               {.name = "gid_min", .type = OptionType::integer},
                               {.name = "gid_max", .type = OptionType::integer},
                               {.name = "system", .type = OptionType::flag},
                               {.name = "local", .type = OptionType::flag},
                               {.name = "non_unique", .type = OptionType::flag},
                               {.name = "force", .type = OptionType::flag}}},
          .run = run_group};
}

}  // namespace drover::modules
