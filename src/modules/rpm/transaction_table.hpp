#pragma once

#include "modules/rpm/database.hpp"

namespace drover::modules {

/// What dnf, dnf5 or yum says that it will do.
struct RpmTransaction {
  std::vector<RpmPackage> added;
  std::vector<RpmPackage> replacing;  ///< Those of `added` that take another version's place.
  std::vector<RpmPackage> removed;    ///< Only dnf5 lists those other versions here.
  bool changes_modules = false;
};

/// From all that the program printed.
RpmTransaction parse_transaction_table(std::string_view output);

}  // namespace drover::modules
