#include "modules/accounts/account_tools.hpp"

namespace drover::modules {
namespace {

void make_group_present(Context& context, const std::string& name) {
  const Arguments& args = context.args;
  const std::optional<Account> present = context.accounts.group(name);
  std::vector<std::string> argv{present ? "groupmod" : "groupadd"};
  if (args.has("gid") && (!present || present->id != args.integer("gid"))) {
    argv.insert(argv.end(), {"-g", std::to_string(args.integer("gid"))});
    if (args.flag("non_unique")) argv.emplace_back("-o");
  }
  if (present && argv.size() == 1) return;
  if (!present && args.flag("system")) argv.emplace_back("-r");
  argv.push_back(name);
  change_accounts(context, argv);
}

void run_group(Context& context) {
  const Arguments& args = context.args;
  const std::string& name = account_name(context);
  context.result.update({{"name", name}, {"state", args.text("state")}});
  if (args.text("state") == "present") {
    make_group_present(context, name);
    if (const std::optional<Account> group = context.accounts.group(name)) {
      context.result.update({{"gid", group->id}, {"system", args.flag("system")}});
    }
  } else if (context.accounts.group(name)) {
    change_accounts(context, args.flag("force") ? std::vector<std::string>{"groupdel", "-f", name}
                                                : std::vector<std::string>{"groupdel", name});
  }
}

}  // namespace

Module group_module() {
  return {.spec = {.options = {{.name = "name", .required = true},
                               {.name = "state",
                                .fallback = "present",
                                .choices = {"absent", "present"}},
                               {.name = "gid", .type = OptionType::integer},
                               {.name = "system", .type = OptionType::flag},
                               {.name = "non_unique", .type = OptionType::flag},
                               {.name = "force", .type = OptionType::flag}}},
          .run = run_group};
}

}  // namespace drover::modules
