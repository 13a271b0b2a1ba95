#include "model/rules/applications.hpp"

#include <algorithm>
#include "model/rules/guards.hpp"
#include "model/rules/life.hpp"
#include "model/rules/relations.hpp"
#include "model/rules/releases.hpp"
#include "model/rules/roles.hpp"
#include "model/rules/storage.hpp"
#include "model/rules/units.hpp"
#include "wire/names.hpp"
#include "wire/networks.hpp"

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

/// A role's options take their types from its defaults, so these change more easily than a charm's.
bool still_fits(const charm::Options& options, const std::string& name, const JsonObject& values) {
  const Json* value = values.if_contains(name);
  try {
    return value != nullptr && charm::checked_value(options, name, *value) == *value;
  } catch (const Error&) {
    return false;
  }
}

void check_min_units(const Application& application, int count) {
  if (count < 0 || count > wire::client::most_added_at_once) {
    throw Error(ErrorKind::invalid, "min_units must be from 0 to {}",
                wire::client::most_added_at_once);
  }
  if (count > 0) check_takes_units(application);
}

void fit_relations(Draft& draft, const std::string& name, const charm::Metadata& charm) {
  std::set<std::string> related;
  for (const Ref<Relation>& relation : draft->records<Relation>(group::relations_of(name))) {
    if (relation->life != Life::alive) continue;
    const wire::Endpoint& used = relation->side_of(name).endpoint;
    const bool stays = std::ranges::any_of(charm.endpoints, [&](const wire::Endpoint& endpoint) {
      return std::tie(endpoint.name, endpoint.role, endpoint.interface, endpoint.scope) ==
             std::tie(used.name, used.role, used.interface, used.scope);
    });
    if (stays) {
      related.insert(used.name);
    } else if (relation->is_peer()) {
      doom_relation(draft, relation->id, false);
    } else {
      throw Error(ErrorKind::refused, "the charm lacks or changes '{}', which {} is related by",
                  used.name, name)
          .with_hint("run `drover remove-relation {}` first", relation->label());
    }
  }
  for (const wire::Endpoint& endpoint : charm.endpoints) {
    if (endpoint.role != wire::Role::peer || related.contains(endpoint.name)) continue;
    add_peer_relation(draft, {name, endpoint});
  }
}

bool holds_storage(const State& state, const std::string& application, const std::string& store) {
  return std::ranges::any_of(state.records<Storage>(), [&](const Ref<Storage>& storage) {
    return storage->id.starts_with(store + "/") &&
           wire::application_of(storage->unit) == application;
  });
}

void check_keeps_storage(const State& state, const std::string& application,
                         const charm::Metadata& charm) {
  const charm::Metadata& old = state.charm_of(application);
  for (const auto& [name, store] : old.stores) {
    // Otherwise no refresh that adds a store could be rolled back.
    if (store.least == 0 && !holds_storage(state, application, name)) continue;
    if (charm.stores.contains(name) && charm.stores.at(name).location == store.location) continue;
    throw Error(ErrorKind::refused, "the charm lacks or moves the storage '{}'", name)
        .with_hint("deploy it as another application");
  }
  for (const auto& [name, store] : charm.stores) {
    if (store.least <= (old.stores.contains(name) ? old.stores.at(name).least : 0)) continue;
    throw Error(ErrorKind::refused, "the charm needs more of the storage '{}' than units have",
                name)
        .with_hint("give it a `multiple` range that starts lower, then use `drover add-storage`");
  }
}

}  // namespace

void add_charm(Draft& draft, const Charm& uploaded) {
  if (draft->find<Charm>(uploaded.id)) {
    discard_blob(draft, uploaded.blob, uploaded.chunks);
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

  if (draft->find<Cleanup>(Cleanup{.kind = CleanupKind::belongings, .target = name}.key())) {
    throw Error(ErrorKind::refused, "application '{}' is being removed", name)
        .with_hint("`drover wait` returns when it is gone");
  }
  const charm::Metadata& charm = draft->get<Charm>(request.charm_id).metadata;
  charm::check_storage_requests(charm, request.storage);
  draft.put(Application{.name = name,
                        .charm = request.charm_id,
                        .subordinate = charm.subordinate,
                        .is_trusted = request.is_trusted,
                        .constraints = request.constraints,
                        .storage = request.storage});
  draft.put(Leadership{.application = name});
  draft.put(ApplicationReport{.application = name});
  draft.put(Config{.application = name});
  change_config(draft, name, request.config);
  draft.put(Release{
      .application = name, .charm = request.charm_id, .config = draft->get<Config>(name).values});
  check_new_units(draft.state(),
                  {.application = name, .count = request.units, .machines = request.machines});

  fit_relations(draft, name, charm);
  grant_referenced_secrets(draft, name, request.config, true);
}

void update_application(Draft& draft, const wire::client::UpdateApplication& request) {
  check_accepts_additions(draft.state());
  const std::string& name = living_application(draft.state(), request.application).name;
  if (request.charm_id) change_charm(draft, name, *request.charm_id);
  change_config(draft, name, request.config);
  grant_referenced_secrets(draft, name, request.config, request.charm_id.has_value());

  Application application = draft->get<Application>(name);
  if (request.storage) charm::check_storage_requests(draft->charm_of(name), *request.storage);
  if (request.batch.value_or(0) < 0) throw Error(ErrorKind::invalid, "a batch cannot be below 0");
  application.storage = request.storage.value_or(application.storage);
  application.batch = request.batch.value_or(application.batch);
  application.is_trusted = request.is_trusted.value_or(application.is_trusted);
  application.constraints = request.constraints.value_or(application.constraints);

  if (request.min_units) check_min_units(application, *request.min_units);
  application.min_units = request.min_units.value_or(application.min_units);
  if (!request.exposed_to.empty() && request.exposed != true) {
    throw Error(ErrorKind::invalid, "networks can only be given together with exposing");
  }
  application.exposed = request.exposed.value_or(application.exposed);
  if (request.exposed) application.exposed_to = wire::parse_networks(request.exposed_to);
  application.is_protected = request.is_protected.value_or(application.is_protected);
  draft.put(std::move(application));
  release_changes(draft, request.application, request.charm_id.has_value(),
                  request.batch_once ? request.batch_once : request.batch);
}

void change_charm(Draft& draft, const std::string& application, const std::string& charm_id) {
  const charm::Metadata& old = draft->charm_of(application);
  const charm::Metadata& charm = draft->get<Charm>(charm_id).metadata;
  if (charm.subordinate != old.subordinate) {
    throw Error(ErrorKind::refused, "a refresh cannot change whether {} is a subordinate",
                application)
        .with_hint("deploy the charm as another application");
  }
  check_keeps_storage(draft.state(), application, charm);
  fit_relations(draft, application, charm);
  draft.edit<Config>(application, [&](Config& config) {
    for (const auto& [name, option] : old.options) {
      const auto kept = charm.options.find(name);
      const bool stays = kept != charm.options.end() &&
                         (charm.is_role ? still_fits(charm.options, name, config.values)
                                        : kept->second.type == option.type);
      if (!stays) config.values.erase(name);
    }
  });
  draft.edit<Application>(application, [&](Application& record) { record.charm = charm_id; });
}

void add_resource(Draft& draft, const Resource& uploaded) {
  living_application(draft.state(), uploaded.application);
  if (const Ref<Resource> old = draft->find<Resource>(uploaded.key())) {
    discard_blob(draft, old->blob, old->chunks);
  }
  draft.put(uploaded);
}

}  // namespace drover::model
