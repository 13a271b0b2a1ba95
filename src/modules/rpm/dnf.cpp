// `dnf`, `dnf5` and `yum`, which differ only in the program that they look for first.

#include <algorithm>
#include <set>

#include "modules/rpm/catalog.hpp"
#include "modules/rpm/dnf_list.hpp"
#include "modules/rpm/dnf_plan.hpp"
#include "modules/rpm/transaction_table.hpp"

namespace drover::modules {
namespace {

struct DnfStep {
  std::string command;
  std::vector<std::string> packages;
};

/// What may fail for a name that does not exist comes first, while nothing has changed.
std::vector<DnfStep> steps_of_dnf_plan(const DnfPlan& plan) {
  std::vector<DnfStep> steps;
  const auto add = [&](const char* command, const std::vector<std::string>& packages) {
    if (!packages.empty()) steps.push_back({.command = command, .packages = packages});
  };
  add("install", plan.install);
  add("downgrade", plan.downgrade);
  if (plan.upgrades_all) {
    steps.push_back({.command = "upgrade"});
  } else {
    add("upgrade", plan.upgrade);
  }
  add("remove", plan.remove);
  if (plan.removes_unused) steps.push_back({.command = "autoremove"});
  return steps;
}

std::set<std::string> full_rpm_names(const std::vector<RpmPackage>& packages) {
  std::set<std::string> names;
  for (const RpmPackage& package : packages) names.insert(package.full_name());
  return names;
}

/// The installed packages as they will be after the transaction.
void foresee_rpm_transaction(std::vector<RpmPackage>& installed, const RpmTransaction& foreseen) {
  const std::set<std::string> removed = full_rpm_names(foreseen.removed);
  std::erase_if(installed, [&](const RpmPackage& old) {
    return removed.contains(old.full_name()) ||
           std::ranges::any_of(foreseen.replacing, [&](const RpmPackage& next) {
             return next.name == old.name && next.architecture == old.architecture;
           });
  });
  installed.insert(installed.end(), foreseen.added.begin(), foreseen.added.end());
}

/// Lists in `results` the packages that only the first list has.
void report_rpm_difference(Context& context, const std::string& label,
                           const std::vector<RpmPackage>& these,
                           const std::vector<RpmPackage>& without) {
  const std::set<std::string> left_out = full_rpm_names(without);
  for (const std::string& name : full_rpm_names(these)) {
    if (left_out.contains(name)) continue;
    context.result.get("results").as_list().emplace_back(label + name);
    context.changed = true;
  }
}

/// What changed is learnt from rpm, and from dnf's own table only where nothing is installed.
void run_dnf_steps(Context& context, const std::vector<DnfStep>& steps, const RpmDatabase& database,
                   DnfProgram& dnf) {
  const bool only_downloads =
      context.args.flag("download_only") && steps.front().command != "remove";
  const bool is_foreseen = context.check_mode || only_downloads;
  // Another's changes are not to pass for this task's.
  database.wait_for_locks(context.args.integer("lock_timeout"));
  const std::vector<RpmPackage> before = database.all(RpmDatabase::Detail::names);
  std::vector<RpmPackage> after = before;
  std::exception_ptr failure;
  try {
    for (const auto& [command, packages] : steps) {
      const RpmTransaction table = parse_transaction_table(dnf.transact(command, packages));
      if (table.changes_modules) context.changed = true;
      foresee_rpm_transaction(after, table);
    }
  } catch (const Error&) {
    failure = std::current_exception();
  }
  if (!is_foreseen) after = database.all(RpmDatabase::Detail::names);
  report_rpm_difference(context, only_downloads ? "Downloaded: " : "Installed: ", after, before);
  if (!only_downloads) report_rpm_difference(context, "Removed: ", before, after);
  if (failure) std::rethrow_exception(failure);
}

DnfState wanted_dnf_state(const Arguments& args) {
  const std::string& state = args.text("state");
  const bool removes_unused = args.flag("autoremove");
  if (state == "absent" || state == "removed" || (state.empty() && removes_unused)) {
    return DnfState::absent;
  }
  if (removes_unused) {
    throw Error(ErrorKind::invalid, "Autoremove should be used alone or with state=absent");
  }
  return state == "latest" ? DnfState::latest : DnfState::present;
}

/// Returns the result's `msg`.
std::string carry_out_dnf_call(Context& context, std::vector<std::string> programs) {
  const Arguments& args = context.args;
  const DnfState state = wanted_dnf_state(args);
  const RpmDatabase database(args.text("installroot"));
  DnfProgram dnf(context, database, std::move(programs));
  const bool has_names = !comma_separated(args.texts("name")).empty();
  if (args.flag("update_cache") && (state != DnfState::absent || !has_names)) {
    dnf.refresh_metadata();
    if (!has_names && !args.has("list") && !args.flag("autoremove")) return "Cache updated";
  }
  if (!args.text("list").empty()) {
    context.result.set("results", list_with_dnf(dnf, args.text("list")));
    return "";
  }
  const DnfPlan plan = plan_dnf_call(args, state, database, dnf);
  context.result.set("results", list_of(plan.notes));
  if (const std::vector<DnfStep> steps = steps_of_dnf_plan(plan); !steps.empty()) {
    run_dnf_steps(context, steps, database, dnf);
  }
  if (!context.changed) return "Nothing to do";
  return context.check_mode ? "Check mode: No changes made, but would have if not in check mode"
                            : "";
}

void run_dnf_with(Context& context, std::vector<std::string> programs) {
  const std::string& backend = context.args.text("use_backend");
  if (backend == "dnf5") programs = {"dnf5"};
  if (backend == "dnf" || backend.ends_with('4')) programs = {"dnf4", "dnf-3", "dnf"};
  context.result.update({{"rc", 1}, {"results", data::List()}});
  const std::string message = carry_out_dnf_call(context, std::move(programs));
  context.result.update({{"rc", 0}, {"msg", message}});
}

Module dnf_module_with(void (*run)(Context&), Option own_option) {
  using enum OptionType;
  std::vector<Option> options{
      {.name = "name", .type = list, .aliases = {"pkg"}, .elements = string},
      {.name = "state", .choices = {"absent", "installed", "latest", "present", "removed"}},
      {.name = "installroot", .fallback = "/"},
      {.name = "lock_timeout", .type = integer, .fallback = default_rpm_lock_seconds},
      {.name = "update_cache", .type = flag, .aliases = {"expire-cache"}},
      // Before 2.20, Ansible took this for a tool that no dnf needs.
      {.name = "install_repoquery", .type = flag},
      std::move(own_option)};
  for (const char* name : {"conf_file", "disable_excludes", "download_dir", "list", "releasever"}) {
    options.push_back({.name = name});
  }
  for (const char* name :
       {"disable_plugin", "disablerepo", "enable_plugin", "enablerepo", "exclude"}) {
    options.push_back({.name = name, .type = list, .elements = string});
  }
  for (const char* name :
       {"allow_downgrade", "allowerasing", "autoremove", "best", "bugfix", "cacheonly",
        "disable_gpg_check", "download_only", "nobest", "security", "skip_broken", "update_only"}) {
    options.push_back({.name = name, .type = flag});
  }
  for (const char* name : {"install_weak_deps", "sslverify", "validate_certs"}) {
    options.push_back({.name = name, .type = flag, .fallback = true});
  }
  return {
      .spec = {.options = std::move(options), .exclusive = {{"name", "list"}, {"best", "nobest"}}},
      .run = run,
      .needs_agent = [](const Arguments& args) {
        return std::ranges::any_of(comma_separated(args.texts("name")), is_url);
      }};
}

Option dnf_backend_option() {
  return {.name = "use_backend",
          .fallback = "auto",
          .choices = {"auto", "dnf", "yum", "yum4", "dnf4", "dnf5"}};
}

}  // namespace

Module dnf_module() {
  return dnf_module_with([](Context& context) { run_dnf_with(context, {"dnf", "dnf5", "yum"}); },
                         dnf_backend_option());
}

Module dnf5_module() {
  // The option is about a library that this module does not need.
  return dnf_module_with([](Context& context) { run_dnf_with(context, {"dnf5"}); },
                         {.name = "auto_install_module_deps", .type = OptionType::flag});
}

Module yum_module() {
  return dnf_module_with([](Context& context) { run_dnf_with(context, {"yum", "dnf", "dnf5"}); },
                         dnf_backend_option());
}

}  // namespace drover::modules
