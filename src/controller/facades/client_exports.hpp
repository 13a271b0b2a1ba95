#pragma once

#include "controller/facades/facades.hpp"

namespace drover::controller {

/// The Client facade's methods by which a model becomes a bundle or an inventory.
void add_client_exports(Facades& facades);

}  // namespace drover::controller
