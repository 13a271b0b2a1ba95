#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/accounts/account_tools.hpp"

namespace drover::modules {
namespace {

Account existing_group(Context& context, const std::string& name) {
  if (const std::optional<Account> group = context.accounts.group(name)) return *group;
  throw Error(ErrorKind::not_found, "Group {} does not exist", name);
}

std::set<std::string> wanted_groups(Context& context) {
  std::set<std::string> names;
  for (const std::string& given : split(join(context.args.texts("groups"), ","), ',')) {
    if (!trim(given).empty()) names.insert(existing_group(context, trim(given)).name);
  }
  return names;
}

/// The local ones, since `usermod` can change no others.
std::set<std::string> groups_listing(const std::string& user) {
  std::set<std::string> names;
  for (const std::string& line : split(read_file("/etc/group"), '\n')) {
    const std::vector<std::string> fields = split(line, ':');
    if (std::ranges::count(split(fields.back(), ','), user) > 0) names.insert(fields.front());
  }
  return names;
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
  if (args.has("groups")) {
    const auto present = user ? groups_listing(user->name) : std::set<std::string>();
    std::set<std::string> wanted = wanted_groups(context);
    if (args.flag("append")) wanted.insert(present.begin(), present.end());
    if (wanted != present) options.insert(options.end(), {"-G", join(wanted, ",")});
  }
  return options;
}

void add_user(Context& context, const std::string& name) {
  const Arguments& args = context.args;
  std::vector<std::string> argv{"useradd"};
  // In check mode, an earlier task has only pretended to make the groups.
  if (context.check_mode) return change_accounts(context, argv);
  std::ranges::move(user_differences(context, std::nullopt), std::back_inserter(argv));
  if (!args.has("group") && context.accounts.group(name)) argv.emplace_back("-N");
  if (args.flag("system")) argv.emplace_back("-r");
  argv.emplace_back(args.flag("create_home") ? "-m" : "-M");
  if (args.flag("create_home") && args.has("skeleton")) {
    argv.insert(argv.end(), {"-k", args.text("skeleton")});
  }
  argv.push_back(name);
  change_accounts(context, argv);
}

void modify_user(Context& context, const Account& user) {
  std::vector<std::string> argv = user_differences(context, user);
  if (argv.empty()) return;
  argv.insert(argv.begin(), "usermod");
  argv.push_back(user.name);
  change_accounts(context, argv);
}

/// `usermod` makes no home for a user who has none.
void supply_home(Context& context, const Account& user) {
  if (!context.args.flag("create_home") || fs::exists(fs::symlink_status(user.home))) return;
  const std::string skeleton = context.args.text_if_given("skeleton").value_or("/etc/skel");
  change_accounts(context, {"mkdir", "-p", "--", user.home});
  if (fs::is_directory(skeleton))
    change_accounts(context, {"cp", "-a", "--", skeleton + "/.", user.home});
  change_accounts(context,
                  {"chown", "-Rh", fmt::format("{}:{}", user.id, user.group), "--", user.home});
}

std::string stored_password(const std::string& user) {
  for (const std::string& line : split(read_file("/etc/shadow"), '\n')) {
    if (line.starts_with(user + ":")) return split(line, ':').at(1);
  }
  return "!";
}

/// A "!" in front of the hash locks it. The hash goes to `chpasswd`, out of any command line.
void settle_password(Context& context, const std::string& name, bool is_new) {
  const Arguments& args = context.args;
  const bool sets_hash =
      args.has("password") && (is_new || args.text("update_password") == "always");
  if (!sets_hash && !args.has("password_lock")) return;
  const std::string stored = stored_password(name);
  const auto unlocked = [](const std::string& hash) {
    return hash.substr(std::min(hash.find_first_not_of('!'), hash.size()));
  };

  std::string wanted = stored;
  if (sets_hash && (is_new || unlocked(stored) != unlocked(args.text("password")))) {
    wanted = args.text("password");
  }
  if (args.flag("password_lock")) {
    if (!wanted.starts_with('!')) wanted = "!" + wanted;
  } else if (args.has("password_lock") && !unlocked(wanted).empty()) {
    wanted = unlocked(wanted);  // With no hash behind the lock, anybody could log in.
  }
  if (wanted != stored) change_accounts(context, {"chpasswd", "-e"}, name + ":" + wanted + "\n");
}

void remove_user(Context& context, const std::string& name) {
  const Arguments& args = context.args;
  if (!context.accounts.user(name)) return;
  std::vector<std::string> argv{"userdel"};
  if (args.flag("force")) argv.emplace_back("-f");
  if (args.flag("remove")) argv.emplace_back("-r");
  argv.push_back(name);
  change_accounts(context, argv);
  context.result.update({{"force", args.flag("force")}, {"remove", args.flag("remove")}});
}

void run_user(Context& context) {
  const Arguments& args = context.args;
  const std::string& name = account_name(context);
  context.result.update({{"name", name}, {"state", args.text("state")}});
  if (args.text("state") == "absent") return remove_user(context, name);
  if (args.text("password").find_first_of(":\n") != std::string::npos) {
    throw Error(ErrorKind::invalid, "the password is not a hash")
        .with_hint("make one with the password_hash filter");
  }

  const std::optional<Account> before = context.accounts.user(name);
  if (before) {
    modify_user(context, *before);
    context.result.update({{"append", args.flag("append")}, {"move_home", args.flag("move_home")}});
  } else {
    add_user(context, name);
    context.result.update(
        {{"system", args.flag("system")}, {"create_home", args.flag("create_home")}});
  }
  const std::optional<Account> user = context.accounts.user(name);
  if (!user) return;
  supply_home(context, *user);
  settle_password(context, name, !before);
  context.result.update({{"uid", user->id},
                         {"group", user->group},
                         {"comment", user->comment},
                         {"home", user->home},
                         {"shell", user->shell}});
  if (args.has("groups")) context.result.set("groups", join(args.texts("groups"), ","));
  if (args.has("password")) context.result.set("password", "NOT_LOGGING_PASSWORD");
}

}  // namespace

Module user_module() {
  constexpr OptionType flag = OptionType::flag;
  return {
      .spec =
          {.options =
               {{.name = "name", .required = true, .aliases = {"user"}},
                {.name = "state", .fallback = "present", .choices = {"absent", "present"}},
                {.name = "uid", .type = OptionType::integer},
                {.name = "non_unique", .type = flag},
                {.name = "group"},
                {.name = "groups", .type = OptionType::list, .elements = OptionType::string},
                {.name = "append", .type = flag},
                {.name = "comment"},
                {.name = "home", .type = OptionType::path},
                {.name = "shell", .type = OptionType::path},
                {.name = "skeleton"},
                {.name = "system", .type = flag},
                {.name = "create_home", .type = flag, .fallback = true, .aliases = {"createhome"}},
                {.name = "move_home", .type = flag},
                {.name = "password"},
                {.name = "password_lock", .type = flag},
                {.name = "update_password",
                 .fallback = "always",
                 .choices = {"always", "on_create"}},
                {.name = "remove", .type = flag},
                {.name = "force", .type = flag}}},
      .run = run_user};
}

}  // namespace drover::modules
