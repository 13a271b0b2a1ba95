#include "model/rules/applications.hpp"

#include "model/rules/guards.hpp"
#include "model/rules/relations.hpp"
#include "model/rules/units.hpp"
#include "wire/names.hpp"

namespace drover::model {
namespace {

void change_config(Draft& draft, const std::string& application, const JsonObject& changes) {
  const charm::Options& options = draft->charm_of(application).options;
  draft.edit<Config>(application, [&](Config& config) {
    for (const auto& entry : changes) {
      const std::string name(entry.key());
      if (entry.value().is_null() && options.contains(name)) {
        config.values.erase(name);
      } else {
        config.values[name] = charm::checked_value(options, name, entry.value());
      }
    }
  });
}

void check_min_units(const Application& application, int count) {
  if (count < 0 || count > wire::client::most_added_at_once) {
    throw Error(ErrorKind::invalid, "min_units must be from 0 to {}",
                wire::client::most_added_at_once);
  }
  if (count > 0) check_takes_units(application);
}

}  // namespace

void add_charm(Draft& draft, const Charm& uploaded) {
  if (draft->find<Charm>(uploaded.id)) {
    draft.put(
        Cleanup{.kind = CleanupKind::blob, .target = uploaded.blob, .chunks = uploaded.chunks});
  } else {
    draft.put(uploaded);
  }
}

void add_application(Draft& draft, const wire::client::Deploy& request) {
  const std::string& name = request.application;
  check_accepts_additions(draft.state());
  wire::check_application_name(name);
  if (draft->find<Application>(name)) {
    living_application(draft.state(), name);
    throw Error(ErrorKind::already_exists, "application '{}' already exists", name)
        .with_hint("give this one another name, or run `drover add-unit {}`", name);
  }

  const charm::Metadata& charm = draft->get<Charm>(request.charm_id).metadata;
  draft.put(Application{.name = name, .charm = request.charm_id, .subordinate = charm.subordinate});
  draft.put(Config{.application = name});
  change_config(draft, name, request.config);
  check_new_units(draft.state(), {name, request.units, request.machines});

  for (const wire::Endpoint& endpoint : charm.endpoints) {
    if (endpoint.role == wire::Role::peer) add_peer_relation(draft, {name, endpoint});
  }
}

void update_application(Draft& draft, const wire::client::UpdateApplication& request) {
  check_accepts_additions(draft.state());
  Application application = living_application(draft.state(), request.application);
  change_config(draft, application.name, request.config);

  if (request.min_units) check_min_units(application, *request.min_units);
  application.min_units = request.min_units.value_or(application.min_units);
  application.exposed = request.exposed.value_or(application.exposed);
  application.is_protected = request.is_protected.value_or(application.is_protected);
  draft.put(std::move(application));
}

}  // namespace drover::model
