#pragma once

// What a role's unit knows from one hook to the next. Both are stored, so fields are only added.

#include <set>

#include "base/codec.hpp"
#include "base/files.hpp"

namespace drover::role {

/// Goes to the controller with the hook's other writes, so it never says more than was published.
struct Ledger {
  std::string stamp;   ///< Of the last hook's outlook.
  std::string digest;  ///< Of all that the last run was given.
  bool is_active = false;
  bool is_lacking = false;  ///< With that digest, the role cannot run at all.
  std::string message;      ///< Of its status, when nothing has drifted.

  static Ledger read();
  void commit() const;
  bool operator==(const Ledger&) const = default;
};
DROVER_FIELDS(Ledger, stamp, digest, is_active, is_lacking, message)

/// Goes to the machine's disk at once, since it must outlast a hook that fails.
struct Notes {
  std::string salt;  ///< Keeps the ledger's digest from giving a weak secret away.
  bool is_started = false;
  bool has_run = false;
  bool must_run = false;  ///< The last run did not finish, or the role is another.
  std::set<std::string> notifications;

  /// Changes that check mode reports even right after a run. They are no drift.
  std::set<std::string> restless;

  static Notes read(const fs::path& unit_folder);
  void save(const fs::path& unit_folder) const;
};
DROVER_FIELDS(Notes, salt, is_started, has_run, must_run, notifications, restless)

}  // namespace drover::role
