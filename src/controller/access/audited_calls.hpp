#pragma once

// Which of a user's calls the audit log keeps, and what of them.

#include "wire/users_facade.hpp"

namespace drover::controller {

/// All are, but those known to change nothing and to reveal no secret. So a new method is audited
/// until it is listed here.
bool is_audited(const wire::Request& request);

/// A record with the method and the items filled in.
wire::users::AuditRecord audit_record_of(const wire::Request& request);

/// The model that a call of the Controller or the Users facade is about. Empty unless it names one.
std::string model_named_in(const wire::Request& request);

/// That of the first item which did not succeed.
wire::users::Ending ending_of(const wire::Reply& reply);

}  // namespace drover::controller
