#pragma once

#include "controller/views/scene.hpp"
#include "provider/firewall.hpp"
#include "wire/model_status.hpp"

namespace drover::controller {

/// `caveat` and `guard` are the provider's.
wire::ModelStatus status_of(const Scene& scene, const std::string& caveat, provider::Guard guard);
wire::ApplicationStatus status_of(const Scene& scene, const model::Application& application);

wire::RelationStatus status_of(const model::Relation& relation);

/// What the charm last set, or "error" while a hook has failed.
wire::Status workload_of(const model::Report& report);

/// Whether the machine's agent has been there and is out of touch, as opposed to still coming.
bool is_lost(const Scene& scene, const model::Machine& machine);

}  // namespace drover::controller
