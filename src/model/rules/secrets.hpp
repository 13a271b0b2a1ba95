#pragma once

// `key` is the controller's, with which contents are sealed.

#include "model/draft.hpp"

namespace drover::model {

/// Makes the change with no regard to who asks. One to a secret that is gone does nothing.
void change_secret(Draft& draft, const wire::SecretChange& change, const std::string& key);

/// The same for a user, who may touch only users' secrets. Gives the id.
std::string change_user_secret(Draft& draft, wire::SecretChange change, const std::string& key);

/// A unit's own, or its application's while it leads.
bool manages(const State& state, const std::string& unit, const std::string& owner);

/// The owner has run `secret-rotate`.
void note_rotation(Draft& draft, const std::string& id);

/// Also records which revision the unit tracks.
wire::Bag read_secret(Draft& draft, const wire::uniter::ReadSecret& request,
                      const std::string& key);

/// 0 is the newest revision.
wire::Bag secret_content(const State& state, const std::string& id, int revision,
                         const std::string& key);

std::vector<wire::uniter::SecretEvent> secret_events_for(const State& state, const Unit& unit);

/// Removes the secret if `gone`, a unit or an application, owned it; else takes back its grants.
void disown_secret(Draft& draft, const std::string& id, const std::string& gone);

}  // namespace drover::model
