#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/accounts/user_parts.hpp"
#include "modules/files/attributes.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

using GroupNames = std::set<std::string>;

Account existing_group(Context& context, const std::string& name) {
  if (const std::optional<Account> group = context.accounts.group(name)) return *group;
  throw Error(ErrorKind::not_found, "Group {} does not exist", name);
}

GroupNames groups_listing(const std::string& user, const std::string& table) {
  GroupNames names;
  for (const std::string& line : split(table, '\n')) {
    const std::vector<std::string> fields = split(line, ':');
    if (std::ranges::count(split(fields.back(), ','), user) > 0) names.insert(fields.front());
  }
  return names;
}

/// The local groups that list a user, since the tools can change no others.
struct GroupMembership {
  GroupNames present;
  GroupNames wanted;
};

bool is_member_in_directory(const std::string& user, const std::string& group) {
  return local_account_fields("/etc/group", group).empty() &&
         !groups_listing(user, ask_directory("group", group)).empty();
}

GroupMembership group_membership(Context& context, const std::string& user) {
  GroupMembership groups;
  if (!context.args.has("groups")) return groups;
  groups.present = groups_listing(user, read_file("/etc/group"));
  if (context.args.flag("append")) groups.wanted = groups.present;
  for (const std::string& given : split(join(context.args.texts("groups"), ","), ',')) {
    if (trim(given).empty()) continue;
    const std::string name = existing_group(context, trim(given)).name;
    if (groups.present.contains(name) || !is_member_in_directory(user, name)) {
      groups.wanted.insert(name);
    }
  }
  return groups;
}

/// libuser's tools for users have no option for groups.
void settle_groups_locally(Context& context, const std::string& user,
                           const GroupMembership& groups) {
  for (const std::string& name : groups.wanted) {
    if (!groups.present.contains(name)) change_accounts(context, {"lgroupmod", "-M", user, name});
  }
  for (const std::string& name : groups.present) {
    if (!groups.wanted.contains(name)) change_accounts(context, {"lgroupmod", "-m", user, name});
  }
}

/// The options of `useradd` or `usermod` for what differs.
std::vector<std::string> user_differences(Context& context, const std::optional<Account>& user) {
  const Arguments& args = context.args;
  std::vector<std::string> options;
  const auto differs = [&](const char* name, const char* option, std::string Account::* field) {
    const bool is_new = args.has(name) && (!user || (*user).*field != args.text(name));
    if (is_new) options.insert(options.end(), {option, args.text(name)});
    return is_new;
  };
  differs("comment", "-c", &Account::comment);
  differs("shell", "-s", &Account::shell);
  if (differs("home", "-d", &Account::home) && user && args.flag("move_home")) {
    options.emplace_back("-m");
  }
  if (args.has("uid") && (!user || user->id != args.integer("uid"))) {
    options.insert(options.end(), {"-u", std::to_string(args.integer("uid"))});
    if (args.flag("non_unique")) options.emplace_back("-o");
  }
  if (args.has("group")) {
    const unsigned id = existing_group(context, args.text("group")).id;
    if (!user || user->group != id) options.insert(options.end(), {"-g", std::to_string(id)});
  }
  return options;
}

/// Those that only `useradd` has.
void add_new_user_options(Context& context, const std::string& name,
                          std::vector<std::string>& argv) {
  const Arguments& args = context.args;
  const bool is_local = args.flag("local");
  if (!args.has("group") && context.accounts.group(name)) argv.emplace_back(is_local ? "-n" : "-N");
  if (args.flag("system")) argv.emplace_back("-r");
  if (!args.text("seuser").empty()) argv.insert(argv.end(), {"-Z", args.text("seuser")});
  override_login_defaults(args, {"umask", "uid_min", "uid_max"}, argv);
  if (!args.flag("create_home")) {
    argv.emplace_back("-M");
    return;
  }
  if (!is_local) argv.emplace_back("-m");
  if (args.has("skeleton")) argv.insert(argv.end(), {"-k", args.text("skeleton")});
}

void add_or_modify_user(Context& context, const std::string& name,
                        const std::optional<Account>& user) {
  const Arguments& args = context.args;
  std::vector<std::string> argv = user_differences(context, user);
  const GroupMembership groups = group_membership(context, name);
  if (!args.flag("local") && groups.wanted != groups.present) {
    argv.insert(argv.end(), {"-G", join(groups.wanted, ",")});
  }
  if (!user) {
    add_new_user_options(context, name, argv);
    // An older `useradd` makes only the last folder of a home.
    if (args.flag("create_home") && args.text("home").starts_with('/')) {
      make_folders(context, (fs::path(args.text("home")) / "").parent_path().parent_path());
    }
  }
  if (!user || !argv.empty()) {
    argv.insert(argv.begin(), account_tool(context, user ? "usermod" : "useradd"));
    argv.push_back(name);
    change_accounts(context, argv);
  }
  if (args.flag("local")) settle_groups_locally(context, name, groups);
}

void remove_user(Context& context, const std::string& name) {
  const Arguments& args = context.args;
  std::vector<std::string> argv{account_tool(context, "userdel")};
  // `luserdel` has no such option, and needs none.
  if (args.flag("force") && !args.flag("local")) argv.emplace_back("-f");
  if (args.flag("remove")) argv.emplace_back("-r");
  argv.push_back(name);
  change_accounts(context, argv);
  echo_options(context, {"force", "remove"});
}

void make_user_present(Context& context, const std::string& name,
                       const std::optional<Account>& before) {
  const Arguments& args = context.args;
  add_or_modify_user(context, name, before);
  const std::optional<Account> user = context.accounts.user(name);
  if (!user) throw Error(ErrorKind::failed, "the user {} was made, but cannot be looked up", name);
  supply_user_home(context, *user);
  settle_user_password(context, name, !before);
  settle_user_ageing(context, name);
  if (args.flag("generate_ssh_key")) supply_user_ssh_key(context, *user);

  if (before) {
    echo_options(context, {"append", "move_home"});
  } else {
    echo_options(context, {"system", "create_home"});
  }
  context.result.update({{"uid", user->id},
                         {"group", user->group},
                         {"comment", user->comment},
                         {"home", user->home},
                         {"shell", user->shell}});
  if (args.has("groups")) context.result.set("groups", join(args.texts("groups"), ","));
  if (args.has("password")) context.result.set("password", "NOT_LOGGING_PASSWORD");
}

void run_user(Context& context) {
  const Arguments& args = context.args;
  const std::string& name = account_name(context);
  check_account_tools(context, {"umask", "uid_min", "uid_max", "seuser", "non_unique"});
  const bool is_wanted = args.text("state") == "present";
  if (is_wanted) check_user_password(context);
  if (args.flag("append") && !args.has("groups")) {
    context.warnings.emplace_back("'append' does nothing without 'groups'");
  }

  const bool may_exist = !args.flag("local") || !local_account_fields("/etc/passwd", name).empty();
  const std::optional<Account> before = may_exist ? context.accounts.user(name) : std::nullopt;
  if (context.check_mode && is_wanted != before.has_value()) {
    // No more can be checked: an earlier task has only pretended to make the groups.
    context.changed = true;
    return;
  }
  if (is_wanted) {
    make_user_present(context, name, before);
  } else if (before) {
    remove_user(context, name);
  }
  echo_options(context, {"name", "state"});
}

}  // namespace

Module user_module() {
  std::vector<Option> options{
      {.name = "name", .required = true, .aliases = {"user"}},
      {.name = "state", .fallback = "present", .choices = {"absent", "present"}},
      {.name = "groups", .type = OptionType::list, .elements = OptionType::string},
      {.name = "create_home",
       .type = OptionType::flag,
       .fallback = true,
       .aliases = {"createhome"}},
      {.name = "update_password", .fallback = "always", .choices = {"always", "on_create"}},
      {.name = "password_lock", .type = OptionType::flag},
      {.name = "expires", .type = OptionType::real},
      {.name = "ssh_key_type", .fallback = "rsa"}};
  const auto add = [&](std::initializer_list<const char*> names, const Option& like) {
    for (const char* name : names) options.emplace_back(like).name = name;
  };
  add({"group", "comment", "skeleton", "password", "seuser", "umask", "ssh_key_comment",
       "ssh_key_passphrase"},
      {});
  add({"home", "shell", "ssh_key_file"}, {.type = OptionType::path});
  add({"uid", "uid_min", "uid_max", "ssh_key_bits", "password_expire_min", "password_expire_max",
       "password_expire_warn", "password_expire_account_disable"},
      {.type = OptionType::integer});
  add({"non_unique", "append", "system", "move_home", "remove", "force", "local",
       "generate_ssh_key"},
      {.type = OptionType::flag, .fallback = false});
  // For other systems. On Linux they are documented to do nothing.
  add({"login_class", "profile", "authorization", "role"}, {});
  add({"hidden"}, {.type = OptionType::flag});
  return {.spec = {.options = std::move(options)}, .run = run_user};
}

}  // namespace drover::modules
