#pragma once

#include "modules/module.hpp"
#include "modules/rpm/database.hpp"

namespace drover::modules {

/// The host's dnf, dnf5 or yum, run with the options of one call. It is looked for only when
/// needed.
class DnfProgram {
 public:
  /// The first of the candidates that the host has is used.
  DnfProgram(Context& context, const RpmDatabase& database, std::vector<std::string> candidates);

  /// Whether it is the yum of before dnf.
  bool is_old_yum() const { return flavour() == Flavour::yum; }

  /// Runs a command that changes packages, or in check mode only has it say what it would do. It
  /// returns what was printed. A failure throws, and sets the result's `failures`.
  std::string transact(const std::string& command, const std::vector<std::string>& packages);

  /// Runs a command that changes no package, and returns what it printed.
  std::string ask(const std::string& command, const std::vector<std::string>& words);

  /// Each package has its repository as its one capability.
  std::vector<RpmPackage> repoquery(const std::vector<std::string>& words);

  void refresh_metadata();

 private:
  enum class Flavour { yum, dnf4, dnf5 };

  std::string path() const;
  Flavour flavour() const;
  bool applies_advisories(const std::string& command) const;
  std::vector<std::string> general_options() const;
  std::vector<std::string> solver_options(const std::string& command) const;
  std::vector<std::string> transaction_options(const std::string& command) const;
  ProgramOutput run(const std::string& command, const std::vector<std::string>& words);
  bool forget_unknown_repository(const std::string& complaint);

  Context& context_;
  const RpmDatabase& database_;
  std::vector<std::string> candidates_;
  std::vector<std::string> disabled_repositories_;
  std::vector<std::string> enabled_repositories_;
};

}  // namespace drover::modules
