#pragma once

#include <array>

#include "controller/views/scene.hpp"
#include "provider/firewall.hpp"
#include "wire/model_status.hpp"

namespace drover::controller {

/// `caveat` and `guard` are the provider's.
wire::ModelStatus status_of(const Scene& scene, const std::string& caveat, provider::Guard guard);
wire::ApplicationStatus status_of(const Scene& scene, const model::Application& application);
wire::MachineStatus status_of(const Scene& scene, const model::Machine& machine);
wire::UnitStatus status_of(const Scene& scene, const model::Unit& unit);
wire::RelationStatus status_of(const model::Relation& relation);
wire::StorageStatus status_of(const model::Storage& storage);

/// The status without its lists of entities, which are what takes time.
wire::ModelStatus outline_of(const Scene& scene, const std::string& caveat, provider::Guard guard);
wire::ApplicationStatus outline_of(const Scene& scene, const model::Application& application,
                                   const wire::Status& worst_of_units);

inline constexpr std::array<std::string_view, 7> workloads_worst_first{
    "error", "blocked", "maintenance", "waiting", "active", "terminated", "unknown"};

/// An application that sets no status has that of its first unit of the lowest rank.
std::ptrdiff_t rank_from_worst(const wire::Status& workload);

/// What the charm last set, or "error" while a hook has failed.
wire::Status workload_of(const model::Report& report);

/// Whether the machine's agent has been there and is out of touch, as opposed to still coming.
bool is_lost(const Scene& scene, const model::Machine& machine);

}  // namespace drover::controller
