#pragma once

#include "model/draft.hpp"
#include "wire/client_facade.hpp"

namespace drover::model {

/// Takes a charm whose chunks are stored. If the model has it already, they are thrown away.
void add_charm(Draft& draft, const Charm& uploaded);

/// Adds the application and its peer relations. It checks the request's units but adds none.
void add_application(Draft& draft, const wire::client::Deploy& request);

void update_application(Draft& draft, const wire::client::UpdateApplication& request);

/// Fits the application's relations and config to another charm, or throws why it cannot.
void change_charm(Draft& draft, const std::string& application, const std::string& charm_id);

/// Takes a resource whose chunks are stored, in place of any earlier file.
void add_resource(Draft& draft, const Resource& uploaded);

}  // namespace drover::model
