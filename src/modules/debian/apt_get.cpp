#include "modules/debian/apt_get.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {
namespace {

/// An option of the module that is a flag of apt-get's, for some actions.
struct AptGetFlag {
  const char* option;
  const char* flag;
  const char* actions;
};

constexpr const char* adding_apt_actions = "install build-dep upgrade dist-upgrade";

constexpr auto apt_get_flags = std::to_array<AptGetFlag>({
    {"force", "--force-yes", "install build-dep upgrade dist-upgrade remove autoremove autoclean"},
    {"autoremove", "--auto-remove", "install upgrade dist-upgrade remove"},
    {"purge", "--purge", "remove autoremove autoclean"},
    {"only_upgrade", "--only-upgrade", "install build-dep"},
    {"allow_change_held_packages", "--allow-change-held-packages", "install build-dep remove"},
    {"allow_downgrade", "--allow-downgrades", adding_apt_actions},
    {"allow_unauthenticated", "--allow-unauthenticated", adding_apt_actions},
    {"fail_on_autoremove", "--no-remove", adding_apt_actions},
});

std::vector<std::string> apt_get_options(const Arguments& args, const std::string& action) {
  const auto is_among = [&](const char* actions) {
    return std::ranges::count(words_of(actions), action) > 0;
  };
  // Another process may take the lock just after it was seen to be free.
  std::vector<std::string> options{
      "-y", "-o",
      fmt::format("DPkg::Lock::Timeout={}",
                  std::max<std::int64_t>(args.integer("lock_timeout"), 0))};
  for (const std::string& option : dpkg_options_of(args)) {
    options.insert(options.end(), {"-o", "Dpkg::Options::=" + option});
  }
  for (const AptGetFlag& flag : apt_get_flags) {
    if (args.flag(flag.option) && is_among(flag.actions)) options.emplace_back(flag.flag);
  }
  if (action == "remove") options.emplace_back("-q");
  if (action == "upgrade") options.emplace_back("--with-new-pkgs");
  if (action == "install" && args.text("state") == "fixed") options.emplace_back("--fix-broken");
  if (args.has("install_recommends") && is_among("install build-dep")) {
    options.insert(options.end(), {"-o", fmt::format("APT::Install-Recommends={}",
                                                     args.flag("install_recommends"))});
  }
  if (!args.text("default_release").empty() && is_among(adding_apt_actions)) {
    options.insert(options.end(), {"-o", "APT::Default-Release=" + args.text("default_release")});
  }
  return options;
}

}  // namespace

std::vector<std::string> dpkg_options_of(const Arguments& args) {
  std::vector<std::string> options;
  for (const std::string& option : split(args.text("dpkg_options"), ',')) {
    if (!trim(option).empty()) options.push_back("--" + trim(option));
  }
  return options;
}

ProgramOutput run_apt_get(Context& context, const std::string& action,
                          const std::vector<std::string>& packages) {
  std::vector<std::string> argv = apt_get_options(context.args, action);
  argv.insert(argv.begin(), "apt-get");
  if (context.check_mode) argv.emplace_back("--simulate");
  argv.insert(argv.end(), {action, "--"});
  argv.insert(argv.end(), packages.begin(), packages.end());

  ProgramOutput output =
      run_locking_tool(context, {.argv = std::move(argv)},
                       context.check_mode ? AptLocks::none : AptLocks::database_and_archives);
  require_tool_success(context, trim(fmt::format("apt-get {} {}", action, join(packages, " "))),
                       output);
  data::Dict diff;
  if (context.diff_mode) diff.set("prepared", apt_output_as_diff(output.out));
  context.result.update({{"stdout", output.out}, {"stderr", output.err}, {"diff", diff}});
  return output;
}

bool apt_get_had_work(std::string_view output) {
  return output.find("\n0 upgraded, 0 newly installed, 0 to remove") == output.npos;
}

std::string apt_output_as_diff(std::string_view output) {
  std::vector<std::string> lines = bare_lines(output);
  const auto last_preamble = std::ranges::find(lines, "Reading state information...");
  if (last_preamble != lines.end()) lines.erase(lines.begin(), last_preamble + 1);
  const data::Regex counts(R"(\d+ upgraded)");
  const auto summary = std::ranges::find_if(
      lines, [&](const std::string& line) { return counts.match(line).has_value(); });
  if (summary != lines.end()) lines.erase(summary + 1, lines.end());
  return join(lines, "\n");
}

void mark_apt_packages(Context& context, const std::string& mark,
                       const std::vector<std::string>& names) {
  if (names.empty() || context.check_mode) return;
  std::vector<std::string> argv{"apt-mark", mark, "--"};
  argv.insert(argv.end(), names.begin(), names.end());
  require_tool_success(context, "apt-mark " + mark, run_debian_tool({.argv = std::move(argv)}));
}

}  // namespace drover::modules
