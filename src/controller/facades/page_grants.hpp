#pragma once

#include "wire/envelope.hpp"

namespace drover::controller {

/// Whether the dashboard's page has any need of this call. A method or a field that is added to
/// the API is not granted until it is listed here.
bool is_granted_to_page(const wire::Request& request);

}  // namespace drover::controller
