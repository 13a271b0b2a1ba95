#pragma once

#include "jinja/templar.hpp"

namespace drover::play::bridge {

/// As they were defined, for Ansible to evaluate as far as a plugin needs. Not encoded.
data::Dict written_variables(const jinja::Variables& variables);

/// Answers a worker that asks about the templar's variables, or those of another host. None if
/// the request is about something else.
std::optional<data::Value> serve_variables(const jinja::Templar& templar,
                                           const data::Dict& request);

}  // namespace drover::play::bridge
