#pragma once

#include "model/draft.hpp"

namespace drover::model {

/// Each name is "application" or "application:endpoint".
Relation add_relation(Draft& draft, const std::string& first, const std::string& second);
void add_peer_relation(Draft& draft, const wire::Side& side);

/// The one existing relation that two such names mean.
const Relation& find_relation(const State& state, const std::string& first,
                              const std::string& second);

/// A subordinate takes part in a container-scoped relation only if its principal, or another
/// subordinate, is on the other side.
bool takes_part(const State& state, const Unit& unit, const Relation& relation);

/// Units see each other only within the same container, which is empty for a global relation.
std::string container_of(const Unit& unit, const Relation& relation);

/// Whether entering would make a subordinate while an earlier one is still on its way out.
bool must_wait_to_enter(const State& state, const Unit& unit, const Relation& relation);

/// Does nothing if the unit cannot enter. Entering may make a subordinate.
void enter_scope(Draft& draft, const std::string& unit, int relation);

/// Null if there are none, or `reader` may not see them.
Ref<Member> visible_member(const State& state, const Unit& reader, int relation,
                           const std::string& member);

/// None if `reader` may not see them: outside a peer relation, only the leader sees its own.
std::optional<wire::Bag> visible_application_bag(const State& state, const Unit& reader,
                                                 int relation, const std::string& application);

}  // namespace drover::model
