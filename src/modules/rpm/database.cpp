#include "modules/rpm/database.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/locks.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

constexpr std::array rpm_database_folders{"/var/lib/rpm", "/usr/lib/sysimage/rpm"};

std::string rpm_package_format(RpmDatabase::Detail detail) {
  const bool has_capabilities = detail == RpmDatabase::Detail::capabilities;
  return std::string("%{NAME}\t%|EPOCH?{%{EPOCH}}:{0}|:%{VERSION}-%{RELEASE}\t%{ARCH}") +
         (has_capabilities ? "[\t%{PROVIDENAME}\t%{PROVIDEVERSION}]\n" : "\n");
}

/// Signatures are for dnf to check; here they would take most of the time.
ProgramOutput run_rpm_query(const std::string& format, const std::vector<std::string>& words) {
  std::vector<std::string> argv{require_tool("rpm", "rpm"),
                                "--query",
                                "--nosignature",
                                "--nodigest",
                                "--queryformat",
                                format};
  argv.insert(argv.end(), words.begin(), words.end());
  return run_rpm_tool(std::move(argv));
}

/// rpm's status counts the names that it did not find, so it does not tell a broken database.
bool rpm_query_failed(const ProgramOutput& output) {
  if (output.status == 0) return false;
  if (output.status < 0 ||
      (output.out.empty() && output.err.find("error: file ") == output.err.npos)) {
    return true;
  }
  return std::ranges::any_of(bare_lines(output.err), [](const std::string& line) {
    return line.starts_with("error: ") && !line.starts_with("error: file ");
  });
}

HeldLock first_held_rpm_lock(const std::string& root) {
  for (const char* path : {"/var/lib/dnf/rpmdb_lock.pid", "/var/cache/dnf/metadata_lock.pid",
                           "/var/cache/dnf/download_lock.pid", "/var/run/yum.pid"}) {
    if (HeldLock held = held_pid_file(root + path)) return held;
  }
  for (const char* path : {"/run/dnf/rpmtransaction.lock", "/var/lib/dnf/system-repo.lock"}) {
    if (HeldLock held = held_file_lock(root + path)) return held;
  }
  for (const char* folder : rpm_database_folders) {
    if (HeldLock held = held_file_lock(root + folder + "/.rpm.lock")) return held;
  }
  return std::nullopt;
}

}  // namespace

std::string RpmPackage::full_name() const {
  const bool has_epoch = !version.epoch.empty() && version.epoch != "0";
  return fmt::format("{}-{}{}-{}.{}", name, has_epoch ? version.epoch + ':' : "", version.version,
                     version.release, architecture);
}

std::vector<RpmPackage> parse_rpm_packages(std::string_view listing) {
  std::vector<RpmPackage> packages;
  for (const std::string& line : bare_lines(listing)) {
    const std::vector<std::string> fields = split(line, '\t');
    if (fields.size() < 3 || fields[0] == "gpg-pubkey") continue;
    RpmPackage package{
        .name = fields[0], .version = parse_rpm_version(fields[1]), .architecture = fields[2]};
    for (std::size_t at = 3; at + 1 < fields.size(); at += 2) {
      package.provides.push_back({.name = fields[at], .version = fields[at + 1]});
    }
    packages.push_back(std::move(package));
  }
  return packages;
}

ProgramOutput run_rpm_tool(std::vector<std::string> argv) {
  return run_program(
      {.argv = std::move(argv), .environment = {{"LC_ALL", "C.UTF-8"}, {"LANGUAGE", "C"}}});
}

Error rpm_tool_failure(const std::string& message) {
  return with_hint_at_become({ErrorKind::failed, "{}", message});
}

RpmPackage read_rpm_archive(const std::string& path) {
  // rpm would expand wildcards and macros in the path, and a macro can run a command.
  const Descriptor file = open_file(path, O_RDONLY);
  const ProgramOutput output = run_rpm_query(
      rpm_package_format(RpmDatabase::Detail::names),
      {"--nomanifest", "--package", fmt::format("/proc/{}/fd/{}", getpid(), file.get())});
  const std::vector<RpmPackage> packages = parse_rpm_packages(output.out);
  if (packages.empty()) throw Error(ErrorKind::invalid, "{} is not an RPM package", path);
  return packages.front();
}

RpmDatabase::RpmDatabase(std::string root) : root_(std::move(root)) {
  if (root_.find('%') != root_.npos || (!root_.empty() && !root_.starts_with('/'))) {
    throw Error(ErrorKind::invalid, "installroot must be an absolute path without '%': {}", root_);
  }
  if (!root_.empty() && !is_folder(root_)) {
    throw Error(ErrorKind::not_found, "Installroot {} must be a directory", root_);
  }
  while (root_.ends_with('/')) root_.pop_back();
}

std::vector<RpmPackage> RpmDatabase::providers_of(const std::vector<std::string>& names) const {
  if (names.empty()) return {};
  std::vector<std::string> selection{"--whatprovides", "--"};
  selection.insert(selection.end(), names.begin(), names.end());
  return parse_rpm_packages(query(rpm_package_format(Detail::capabilities), selection));
}

std::vector<RpmPackage> RpmDatabase::all(Detail detail) const {
  return parse_rpm_packages(query(rpm_package_format(detail), {"--all"}));
}

std::string RpmDatabase::query(const std::string& format,
                               const std::vector<std::string>& selection) const {
  std::vector<std::string> words = selection;
  if (!root_.empty()) {
    // rpm would make one, also in check mode.
    const auto is_there = [&](const char* folder) { return is_folder(root_ + folder); };
    if (std::ranges::none_of(rpm_database_folders, is_there)) return "";
    words.insert(words.begin(), "--root=" + root_);
  }
  ProgramOutput output = run_rpm_query(format, words);
  if (rpm_query_failed(output)) {
    throw rpm_tool_failure("rpm cannot read its database: " + trim(output.err));
  }
  return std::move(output.out);
}

void RpmDatabase::wait_for_locks(std::int64_t seconds) const {
  if (const HeldLock held = wait_while_held([&] { return first_held_rpm_lock(root_); }, seconds)) {
    throw Error(ErrorKind::timed_out, "{}", *held)
        .with_hint("waited {} s; let that process end, or give dnf a longer lock_timeout", seconds);
  }
}

}  // namespace drover::modules
