#include "modules/rpm/dnf_program.hpp"

#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/rpm/requests.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

std::string dnf_setting(std::string_view name, bool is_on) {
  return fmt::format("--setopt={}={:d}", name, is_on);
}

void add_dnf_words(std::vector<std::string>& words, const std::vector<std::string>& more,
                   const std::string& prefix = "") {
  for (const std::string& word : more) words.push_back(prefix + word);
}

bool dnf_said(const ProgramOutput& output, const char* pattern) {
  return data::Regex(pattern, {.multiline = true}).search(output.out + output.err).has_value();
}

/// A sentence for each name that dnf did not find.
std::vector<std::string> missed_by_dnf(const ProgramOutput& output) {
  const std::string said = output.out + output.err;
  const data::Regex no_match(
      R"(^(?:No match for argument: (.+)|No package (.+) available\.|.* filtering for argument: .+)$)",
      {.multiline = true});
  std::vector<std::string> sentences;
  for (const data::RegexMatch& match : no_match.find_all(said)) {
    const auto name = match.groups[1] ? match.groups[1] : match.groups[2];
    sentences.push_back(name ? fmt::format("No package {} available.", *name)
                             : std::string(*match.groups[0]));
  }
  return sentences;
}

/// Playbooks match on the start of the message, and on `failures`.
Error dnf_failure(Context& context, const std::string& command, const ProgramOutput& output) {
  const std::vector<std::string> failures = missed_by_dnf(output);
  context.result.set("failures", list_of(failures));
  if (!failures.empty() && command == "install") {
    return {ErrorKind::not_found, "Failed to install some of the specified packages"};
  }
  const std::string reason = trim(trim(output.err).empty() ? output.out : output.err);
  if (dnf_said(output, "^ ?Problem|^Error: Package: ")) {
    return {ErrorKind::failed, "Depsolve Error occurred: {}", reason};
  }
  if (dnf_said(output, "GPG check FAILED|Signature verification failed|is not signed")) {
    return Error(ErrorKind::failed, "Failed to validate GPG signature: {}", reason)
        .with_hint("import the packager's key with rpm_key, or set disable_gpg_check");
  }
  return rpm_tool_failure(fmt::format("'dnf {}' failed: {}", command, reason));
}

}  // namespace

DnfProgram::DnfProgram(Context& context, const RpmDatabase& database,
                       std::vector<std::string> candidates)
    : context_(context),
      database_(database),
      candidates_(std::move(candidates)),
      disabled_repositories_(comma_separated(context.args.texts("disablerepo"))),
      enabled_repositories_(comma_separated(context.args.texts("enablerepo"))) {}

std::string DnfProgram::path() const {
  for (const std::string& name : candidates_) {
    if (std::optional<std::string> found = find_tool(name)) return std::move(*found);
  }
  throw Error(ErrorKind::not_found, "this host has no {}", join(candidates_, " or "))
      .with_hint("install it; a host with microdnf does so with `microdnf install dnf`");
}

DnfProgram::Flavour DnfProgram::flavour() const {
  // `yum` and `dnf` are links to whichever a distribution has.
  const std::string name = base_name(real_path(path()));
  if (name == "dnf5") return Flavour::dnf5;
  return name == "yum" ? Flavour::yum : Flavour::dnf4;
}

bool DnfProgram::applies_advisories(const std::string& command) const {
  return command == "upgrade" && (context_.args.flag("security") || context_.args.flag("bugfix"));
}

std::vector<std::string> DnfProgram::general_options() const {
  const Arguments& args = context_.args;
  const bool is_dnf5 = flavour() == Flavour::dnf5;
  std::vector<std::string> options{dnf_setting("sslverify", args.flag("sslverify"))};
  const auto add_if_given = [&](const char* option, const char* prefix) {
    if (!args.text(option).empty()) options.push_back(prefix + args.text(option));
  };
  add_if_given("conf_file", "--config=");
  add_if_given("releasever", "--releasever=");
  add_if_given("disable_excludes", is_dnf5 ? "--setopt=disable_excludes=" : "--disableexcludes=");
  if (args.text("installroot") != "/") add_if_given("installroot", "--installroot=");
  if (args.flag("cacheonly")) options.emplace_back("--cacheonly");
  if (args.flag("disable_gpg_check")) options.emplace_back("--nogpgcheck");
  add_dnf_words(options, disabled_repositories_, "--disablerepo=");
  add_dnf_words(options, enabled_repositories_, "--enablerepo=");
  add_dnf_words(options, comma_separated(args.texts("exclude")), "--exclude=");
  add_dnf_words(options, comma_separated(args.texts("enable_plugin")), "--enableplugin=");
  add_dnf_words(options, comma_separated(args.texts("disable_plugin")), "--disableplugin=");
  if (!is_dnf5) options.emplace_back("--color=never");
  return options;
}

std::vector<std::string> DnfProgram::solver_options(const std::string& command) const {
  const Arguments& args = context_.args;
  const bool skips = args.flag("skip_broken");
  if (is_old_yum()) {
    return {skips ? "--skip-broken" : dnf_setting("skip_missing_names_on_install", false)};
  }
  const bool checks_signatures = !args.flag("disable_gpg_check");
  std::vector<std::string> options{dnf_setting("install_weak_deps", args.flag("install_weak_deps")),
                                   dnf_setting("gpgcheck", checks_signatures),
                                   dnf_setting("localpkg_gpgcheck", checks_signatures)};
  if (args.has("best")) options.push_back(dnf_setting("best", args.flag("best")));
  if (args.has("nobest")) options.push_back(dnf_setting("best", !args.flag("nobest")));
  if (args.flag("allowerasing")) options.emplace_back("--allowerasing");
  if (flavour() == Flavour::dnf4) {
    if (skips) options.push_back(dnf_setting("strict", false));
    return options;
  }
  if (skips) options.push_back(dnf_setting("skip_broken", true));
  // A group that is not installed has nothing to upgrade, which is no error.
  if (skips || command == "upgrade") options.push_back(dnf_setting("skip_unavailable", true));
  return options;
}

std::vector<std::string> DnfProgram::transaction_options(const std::string& command) const {
  const Arguments& args = context_.args;
  const bool is_dnf5 = flavour() == Flavour::dnf5;
  std::vector<std::string> options{
      context_.check_mode ? "--assumeno" : "--assumeyes",
      dnf_setting("clean_requirements_on_remove", args.flag("autoremove"))};
  // A quieter level in the host's settings would hide the table of packages.
  if (!is_dnf5) options.emplace_back("--debuglevel=2");
  if (command.ends_with("remove")) return options;

  add_dnf_words(options, solver_options(command));
  if (applies_advisories(command)) {
    if (args.flag("security")) options.emplace_back("--security");
    if (args.flag("bugfix")) options.emplace_back("--bugfix");
    if (is_dnf5) options.emplace_back("--minimal");
  }
  // Told to download, yum asks no question that could be answered with no.
  if (args.flag("download_only") && !context_.check_mode) {
    options.emplace_back("--downloadonly");
    if (const std::string& folder = args.text("download_dir"); !folder.empty()) {
      options.push_back((is_dnf5 ? "--setopt=destdir=" : "--downloaddir=") + folder);
    }
  }
  return options;
}

/// Ansible passes over a repository that the host lacks, and roles count on that.
bool DnfProgram::forget_unknown_repository(const std::string& complaint) {
  const auto match = data::Regex(R"((?:Unknown repo: '|No matching repositories for "?|)"
                                 R"(Error getting repository data for )([^\s'",]*[^\s'",.]))")
                         .search(complaint);
  if (!match) return false;
  const std::string name(*match->groups[1]);
  if (std::erase(enabled_repositories_, name) + std::erase(disabled_repositories_, name) == 0) {
    return false;
  }
  context_.warnings.emplace_back(fmt::format("this host has no repository '{}'", name));
  return true;
}

ProgramOutput DnfProgram::run(const std::string& command, const std::vector<std::string>& words) {
  for (;;) {
    std::vector<std::string> argv{path(), command};
    add_dnf_words(argv, general_options());
    add_dnf_words(argv, words);
    database_.wait_for_locks(context_.args.integer("lock_timeout"));
    ProgramOutput output = run_rpm_tool(std::move(argv));
    if (output.status == 0 || !forget_unknown_repository(output.err)) return output;
  }
}

std::string DnfProgram::transact(const std::string& command,
                                 const std::vector<std::string>& packages) {
  std::vector<std::string> words = transaction_options(command);
  add_dnf_words(words, packages);
  const bool is_minimal = applies_advisories(command) && flavour() == Flavour::dnf4;
  ProgramOutput output = run(is_minimal ? "upgrade-minimal" : command, words);
  const bool was_declined =
      context_.check_mode && dnf_said(output, "Operation aborted|Exiting on user");
  if (output.status != 0 && !was_declined && !dnf_said(output, "No \\w+ marked for upgrade")) {
    throw dnf_failure(context_, command, output);
  }
  if (command == "install") {
    const data::Value results = context_.result.get("results");
    for (const std::string& skipped : missed_by_dnf(output))
      results.as_list().emplace_back(skipped);
  }
  return std::move(output.out);
}

std::string DnfProgram::ask(const std::string& command, const std::vector<std::string>& words) {
  std::vector<std::string> all_words{"--quiet"};
  // As in a transaction, the key that a repository names for its metadata is accepted.
  all_words.emplace_back(context_.check_mode ? "--assumeno" : "--assumeyes");
  add_dnf_words(all_words, words);
  ProgramOutput output = run(command, all_words);
  if (output.status != 0) throw dnf_failure(context_, command, output);
  return std::move(output.out);
}

std::vector<RpmPackage> DnfProgram::repoquery(const std::vector<std::string>& words) {
  std::vector<std::string> all_words{
      "--queryformat=%{name}\t%{epoch}:%{version}-%{release}\t%{arch}\t%{repoid}\t\n"};
  add_dnf_words(all_words, words);
  return parse_rpm_packages(ask("repoquery", all_words));
}

void DnfProgram::refresh_metadata() {
  if (is_old_yum()) ask("clean", {"expire-cache"});
  ask("makecache", {is_old_yum() ? "fast" : "--refresh"});
}

}  // namespace drover::modules
