#include <algorithm>
#include <ctime>

#include "base/text.hpp"
#include "modules/debian/apt_get.hpp"
#include "modules/debian/apt_plan.hpp"
#include "modules/debian/catalog.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/download.hpp"

namespace drover::modules {
namespace {

/// When apt's lists were last known to be current. Not every host keeps the stamp.
std::int64_t apt_lists_time() {
  for (const char* path : {"/var/lib/apt/periodic/update-success-stamp", "/var/lib/apt/lists"}) {
    if (const auto status = target_status(path)) return status->st_mtim.tv_sec;
  }
  return 0;
}

bool asks_for_apt_update(const Arguments& args) {
  return args.flag("update_cache") || args.integer("cache_valid_time") != 0;
}

/// Gives the result's fields about the lists.
data::Dict refresh_apt_lists(const Context& context) {
  const std::int64_t before = apt_lists_time();
  const std::int64_t valid = context.args.integer("cache_valid_time");
  const bool is_due =
      asks_for_apt_update(context.args) && (valid <= 0 || std::time(nullptr) - before >= valid);
  if (is_due && !context.check_mode) update_apt_lists(context);
  const std::int64_t after = apt_lists_time();
  return {{"cache_updated", is_due && (context.check_mode || after != before)},
          {"cache_update_time", after}};
}

/// The action of apt-get, if the call upgrades the whole host.
std::optional<std::string> apt_upgrade_action(const Arguments& args) {
  const std::string& upgrade = args.text("upgrade");
  if (upgrade == "dist" || upgrade == "full") return "dist-upgrade";
  if (upgrade != "no") return "upgrade";
  const std::vector<std::string> names = args.texts("package");
  if (args.text("state") != "latest" || std::ranges::count(names, "*") == 0) return std::nullopt;
  if (names.size() > 1) {
    throw Error(ErrorKind::invalid,
                "unable to install additional packages when upgrading all installed packages");
  }
  return "upgrade";
}

void upgrade_apt_packages(Context& context, const std::string& action) {
  const ProgramOutput output = run_apt_get(context, action);
  context.result.set("msg", output.out);
  context.changed = apt_get_had_work(output.out);
  if (!context.changed) context.result.erase("diff");
}

void install_apt_packages(Context& context, const DpkgStatus& status) {
  AptInstallation plan = plan_apt_installation(context.args, status);
  if (!plan.needed.empty()) {
    run_apt_get(context, "install", plan.needed);
    context.changed = true;
  }
  // What a playbook names must outlive the package that first brought it. That is no change.
  const std::set<std::string> automatic = status.automatic_packages();
  std::erase_if(plan.named, [&](const std::string& name) { return !automatic.contains(name); });
  mark_apt_packages(context, "manual", plan.named);
}

void remove_apt_packages(Context& context, const DpkgStatus& status) {
  const std::vector<std::string> names = plan_apt_removal(context, status);
  if (names.empty()) return;
  run_apt_get(context, "remove", names);
  context.changed = true;
}

void install_apt_build_dependencies(Context& context, const DpkgStatus& status) {
  const std::vector<std::string> sources = plan_apt_build_dependencies(context.args, status);
  if (sources.empty()) return;
  context.changed = apt_get_had_work(run_apt_get(context, "build-dep", sources).out);
}

void clean_apt_archives(Context& context) {
  if (context.check_mode) return;
  require_tool_success(
      context, "apt-get clean",
      run_locking_tool(context, {.argv = {"apt-get", "clean"}}, AptLocks::archives));
}

/// With no packages, Ansible does only the first of these that is asked for.
std::string first_apt_chore(Context& context) {
  std::vector<std::string> chores;
  if (context.args.flag("clean")) chores.emplace_back("clean");
  if (asks_for_apt_update(context.args)) chores.emplace_back("update_cache");
  if (context.args.flag("autoclean")) chores.emplace_back("autoclean");
  if (context.args.flag("autoremove")) chores.emplace_back("autoremove");
  if (chores.size() > 1) {
    context.warnings.emplace_back(
        fmt::format("with no packages, apt does only the first of {}; give each a task of its own",
                    join(chores, ", ")));
  }
  return chores.empty() ? "" : chores.front();
}

void do_apt_chore(Context& context, const std::string& chore) {
  if (chore == "clean") {
    clean_apt_archives(context);
    context.changed = true;
    context.result.update({{"msg", ""}, {"stdout", ""}, {"stderr", ""}});
  } else if (chore == "update_cache") {
    context.result.update(refresh_apt_lists(context));
    context.changed = context.result.get("cache_updated").as_bool();
  } else {
    const std::string said = run_apt_get(context, chore).out;
    context.changed = said.find(chore == "autoclean" ? "\nDel " : "will be REMOVED") != said.npos;
  }
}

void run_apt(Context& context) {
  const Arguments& args = context.args;
  const std::string& state = args.text("state");
  const bool has_deb = !args.text("deb").empty();
  if (has_deb && state != "present") {
    throw Error(ErrorKind::invalid, "deb only supports state=present");
  }
  const std::optional<std::string> upgrade = apt_upgrade_action(args);
  if (upgrade && args.text("upgrade") != "dist" && !args.flag("force_apt_get") &&
      find_tool("aptitude")) {
    leave_to_python(
        "Ansible upgrades with aptitude where it is installed, unless force_apt_get is set");
  }
  require_usual_dpkg_database();

  if (!upgrade && !has_deb && args.texts("package").empty()) {
    const std::string chore = first_apt_chore(context);
    if (!chore.empty()) return do_apt_chore(context, chore);
  }
  if (args.flag("clean")) clean_apt_archives(context);
  const data::Dict lists = refresh_apt_lists(context);
  if (upgrade) return upgrade_apt_packages(context, *upgrade);
  if (has_deb) return install_deb_files(context);

  const DpkgStatus status;
  if (state == "absent") return remove_apt_packages(context, status);
  context.result.update(lists);
  if (state == "build-dep") return install_apt_build_dependencies(context, status);
  install_apt_packages(context, status);
}

std::vector<Option> apt_options() {
  std::vector<Option> options{
      {.name = "package",
       .type = OptionType::list,
       .aliases = {"name", "pkg"},
       .elements = OptionType::string},
      {.name = "state",
       .fallback = "present",
       .choices = {"absent", "build-dep", "fixed", "latest", "present"}},
      {.name = "deb", .type = OptionType::path},
      {.name = "upgrade", .fallback = "no", .choices = {"dist", "full", "no", "safe", "yes"}},
      {.name = "update_cache", .type = OptionType::flag, .aliases = {"update-cache"}},
      {.name = "cache_valid_time", .type = OptionType::integer},
      {.name = "default_release", .aliases = {"default-release"}},
      {.name = "install_recommends", .type = OptionType::flag, .aliases = {"install-recommends"}},
      {.name = "allow_unauthenticated",
       .type = OptionType::flag,
       .aliases = {"allow-unauthenticated"}},
      {.name = "allow_downgrade",
       .type = OptionType::flag,
       .aliases = {"allow-downgrade", "allow_downgrades", "allow-downgrades"}},
      {.name = "dpkg_options", .fallback = "force-confdef,force-confold"},
      {.name = "policy_rc_d", .type = OptionType::integer},
      {.name = "lock_timeout", .type = OptionType::integer, .fallback = default_apt_lock_seconds},
      // It is about python3-apt, which this module does not need.
      {.name = "auto_install_module_deps", .type = OptionType::flag}};
  for (const char* name :
       {"allow_change_held_packages", "autoclean", "autoremove", "clean", "fail_on_autoremove",
        "force", "force_apt_get", "only_upgrade", "purge"}) {
    options.push_back({.name = name, .type = OptionType::flag});
  }
  return with_apt_retry_options(std::move(options));
}

}  // namespace

Module apt_module() {
  return {.spec = {.options = apt_options(), .exclusive = {{"deb", "package", "upgrade"}}},
          .run = run_apt,
          .needs_agent = [](const Arguments& args) { return is_url(args.text("deb")); }};
}

}  // namespace drover::modules
