#pragma once

#include "model/state.hpp"
#include "wire/client_facade.hpp"

namespace drover::controller {

/// A change as a line of progress, without its time. None if a user would not care.
std::optional<wire::client::Progress> news_of(const model::Change& change);

/// "active: serving"
std::string status_line(const model::Report& report);

}  // namespace drover::controller
