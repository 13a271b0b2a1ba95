#pragma once

#include "watch/hub.hpp"
#include "wire/session_facades.hpp"

namespace drover::watch {

/// Opens the kind of watcher that an API call names. Throws `not_supported` for an unknown kind.
std::unique_ptr<Subscriber> open_named(Hub& hub, const wire::WatchRequest& request,
                                       const std::string& party);

bool is_known_kind(const std::string& kind);

}  // namespace drover::watch
