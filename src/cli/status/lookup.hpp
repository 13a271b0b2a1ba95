#pragma once

// Finding things in a model's status, and naming them for people.

#include "wire/model_status.hpp"

namespace drover::cli {

/// These throw `not_found`, with the nearest application. Every number is near every other, so
/// none is suggested.
const wire::ApplicationStatus& find_application(const wire::ModelStatus& model,
                                                const std::string& name);
const wire::UnitStatus& find_unit(const wire::ModelStatus& model, const std::string& name);
const wire::MachineStatus& find_machine(const wire::ModelStatus& model, const std::string& id);

/// The same, where "web/leader" stands for that application's leader.
const wire::UnitStatus& find_unit_or_leader(const wire::ModelStatus& model,
                                            const std::string& name);

/// The machine of that number, or of that unit.
const wire::MachineStatus& find_host(const wire::ModelStatus& model, const std::string& name);

/// Subordinates too. They point into `model`.
std::vector<const wire::UnitStatus*> all_units(const wire::ModelStatus& model);

/// Each principal's subordinates, by the principal's name.
using Subordinates = std::map<std::string, std::vector<const wire::UnitStatus*>>;
Subordinates subordinates_in(const wire::ModelStatus& model);

std::vector<std::string> port_names(const wire::Ports& ports);

/// Juju's word for a model with that life.
const char* model_state(wire::Life life);

/// "local:web-3"
std::string charm_url(const wire::ApplicationStatus& application);

}  // namespace drover::cli
