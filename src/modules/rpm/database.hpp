#pragma once

#include "modules/rpm/versions.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {

struct RpmPackage {
  struct Capability {
    std::string name;
    std::string version;  ///< Empty for every version.
  };

  std::string name;
  RpmVersion version;
  std::string architecture;
  std::vector<Capability> provides;

  /// "name-2:1.0-3.noarch", without an epoch of 0.
  std::string full_name() const;
};

/// From lines of a name, "EPOCH:VERSION-RELEASE", an architecture, and then the name and version of
/// each capability, all between tabs. Other lines, and keys, are skipped.
std::vector<RpmPackage> parse_rpm_packages(std::string_view listing);

/// Runs rpm, dnf or yum so that it speaks English.
ProgramOutput run_rpm_tool(std::vector<std::string> argv);

/// Adds a hint at `become` if this process is not root's.
Error rpm_tool_failure(const std::string& message);

/// What an .rpm file holds. Throws if it is none.
RpmPackage read_rpm_archive(const std::string& path);

/// The packages installed under a root. Each question is one run of rpm.
class RpmDatabase {
 public:
  explicit RpmDatabase(std::string root = "/");

  /// Those that have one of these names, capabilities or files. No name may hold a '%'.
  std::vector<RpmPackage> providers_of(const std::vector<std::string>& names) const;

  enum class Detail { names, capabilities };
  std::vector<RpmPackage> all(Detail detail) const;

  /// What `rpm --query` prints in that format. That nothing matches is no error.
  std::string query(const std::string& format, const std::vector<std::string>& selection) const;

  /// Returns once no rpm, dnf or yum is at work. After that many seconds it throws, and names the
  /// lock and its holder.
  void wait_for_locks(std::int64_t seconds) const;

 private:
  std::string root_;  ///< Without a final slash, so empty for the host's own.
};

constexpr std::int64_t default_rpm_lock_seconds = 30;

}  // namespace drover::modules
