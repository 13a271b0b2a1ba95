#pragma once

#include "async/signal.hpp"
#include "controller/access/user.hpp"
#include "controller/surroundings.hpp"

namespace drover::controller {

/// The controller's users. Each is a record under `users/` in the store, of which this keeps a
/// copy.
class Users {
 public:
  explicit Users(const Surroundings& surroundings);

  /// Follows the store until it is cancelled.
  Task<void> run();

  /// None unless it is the home's own secret, or a valid token.
  Task<std::optional<Bearer>> authenticate(std::string secret);

  /// Null once the user is gone, or the token is revoked or has expired.
  const User* user_of(const Bearer& bearer) const;

  const std::map<std::string, User>& all() const { return users_; }

  /// Notified when any record may have changed.
  async::Signal& changed() { return changed_; }

  // Each of these returns once the copy shows what it did. `edit` may be called more than once.

  Task<void> add(std::string name, std::function<void(User&)> edit);
  Task<void> change(std::string name, std::function<void(User&)> edit);
  Task<void> remove(std::string name);

 private:
  void take(const store::Listing& listing);
  Task<void> catch_up();
  Task<bool> write_if_unchanged(std::string name, store::Revision read, std::optional<User> user);

  const Surroundings& world_;
  std::map<std::string, User> users_;
  std::map<std::string, store::Revision> revisions_;  ///< Of each one's record.
  store::Revision listed_at_ = 0;
  async::Signal changed_;
};

}  // namespace drover::controller
