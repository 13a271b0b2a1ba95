#pragma once

#include "modules/rpm/database.hpp"

namespace drover::modules {

/// One entry of dnf's `name`.
struct RpmRequest {
  enum class Kind {
    package,     ///< "vim", "vim-9.0-1.x86_64", "vim >= 9", "vim-*", "perl(strict)"
    file,        ///< "/usr/bin/vim"
    archive,     ///< "/tmp/vim.rpm", or a URL
    group,       ///< "@Development Tools", or the module "@nodejs:20"
    expression,  ///< "(vim or nano)", "/usr/bin/vi*": only dnf can tell what these mean
  };

  Kind kind = Kind::package;
  std::string text;      ///< As dnf takes it.
  std::string name;      ///< The text before a comparison.
  std::string relation;  ///< Such as ">=". Empty if there is none.
  RpmVersion version;    ///< What `relation` compares with.

  bool has_wildcard() const;

  /// The packages that it may mean: "a-1-2.noarch" may be a version of "a".
  std::vector<std::string> possible_names() const;

  /// Whether it is one of the ways to write this package's name, with or without its version.
  bool names(const RpmPackage& package) const;
  bool is_provided_by(const RpmPackage& package) const;

  /// For "NAME-VERSION" or "NAME-VERSION-RELEASE" of this package, the version.
  std::optional<RpmVersion> version_asked_of(const RpmPackage& package) const;
};

/// Throws `invalid` for text that a tool would take for an option or a macro.
RpmRequest parse_rpm_request(const std::string& text);

/// The entries of a list option, each of which may itself be "a, b". Empty ones are left out.
std::vector<std::string> comma_separated(const std::vector<std::string>& entries);

}  // namespace drover::modules
