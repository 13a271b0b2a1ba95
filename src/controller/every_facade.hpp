#pragma once

#include "controller/web/server.hpp"

namespace drover::controller {

/// The whole API.
void add_every_facade(Facades& facades, web::Server& web_server);

}  // namespace drover::controller
