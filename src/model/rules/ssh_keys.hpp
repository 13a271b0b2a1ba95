#pragma once

#include "model/draft.hpp"
#include "wire/client_facade.hpp"

namespace drover::model {

/// Adding a key that is there only changes its comment. Removing one that is not throws.
void change_ssh_keys(Draft& draft, const wire::client::ChangeSshKeys& request);

}  // namespace drover::model
