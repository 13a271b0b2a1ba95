#pragma once

#include "api/channel.hpp"
#include "controller/facades/facades.hpp"

namespace drover::controller {

/// Answers a channel's calls until its session is over. Throws `disconnected` if the other side
/// leaves first.
Task<void> converse(Session& session, api::Channel& channel, const Facades& facades);

}  // namespace drover::controller
