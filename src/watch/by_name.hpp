#pragma once

#include "watch/hub.hpp"
#include "wire/session_facades.hpp"

namespace drover::watch {

/// Opens the kind of watcher that an API call names. Throws `not_supported` for an unknown kind.
std::unique_ptr<Subscriber> open_named(Hub& hub, const wire::WatchRequest& request,
                                       const std::string& party);

bool is_known_kind(const std::string& kind);

/// The same for any two requests that watch the same thing, whatever their unused fields hold.
std::string watched_by(const wire::WatchRequest& request);

}  // namespace drover::watch
