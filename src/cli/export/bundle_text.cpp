#include "cli/export/bundle_text.hpp"

#include <algorithm>

#include "base/yaml.hpp"
#include "cli/export/omissions.hpp"
#include "cli/export/placements.hpp"

namespace drover::cli {
namespace {

void leave_out_the_dying(wire::ModelStatus& model) {
  const auto is_dying = [](const auto& entity) { return entity.life != wire::Life::alive; };
  std::erase_if(model.machines, is_dying);
  std::erase_if(model.applications, is_dying);
  for (wire::ApplicationStatus& application : model.applications) {
    std::erase_if(application.units, is_dying);
  }
  const auto is_left_out = [&](const wire::Side& side) {
    return std::ranges::count(model.applications, side.application,
                              &wire::ApplicationStatus::name) == 0;
  };
  std::erase_if(model.relations, [&](const wire::RelationStatus& relation) {
    return is_dying(relation) || std::ranges::any_of(relation.sides, is_left_out);
  });
  std::erase_if(model.storage, is_dying);
}

std::string storage_request_text(const wire::StorageRequest& request) {
  std::vector<std::string> parts;
  if (request.size_mb > 0) parts.push_back(fmt::format("{}M", request.size_mb));
  if (request.count) parts.push_back(std::to_string(*request.count));
  return parts.empty() ? "rootfs" : join(parts, ",");
}

/// Applications that run the same charm share its file.
std::string add_charm_file(const wire::ApplicationStatus& application, ExportedBundle& bundle) {
  for (const auto& [path, file] : bundle.files) {
    if (file.source.resource.empty() && file.digest == application.charm_id)
      return "./" + path.string();
  }
  std::string path = fmt::format("charms/{}.charm", application.charm_name);
  if (bundle.files.contains(path)) {
    path = fmt::format("charms/{}_{}.charm", application.charm_name, application.name);
  }
  bundle.files[path] = {.source = {.application = application.name},
                        .digest = application.charm_id};
  return "./" + path;
}

JsonObject add_resource_files(const wire::ApplicationStatus& application, ExportedBundle& bundle) {
  JsonObject paths;
  for (const auto& [name, digest] : application.resources) {
    if (digest.empty()) continue;
    // A charm chose the name, so it must not choose the folder too.
    const bool is_plain = name.find('/') == std::string::npos && !name.starts_with('.');
    const std::string path =
        fmt::format("resources/{}/{}", application.name, is_plain ? name : digest);
    bundle.files[path] = {.source = {.application = application.name, .resource = name},
                          .digest = digest};
    paths[name] = "./" + path;
  }
  return paths;
}

JsonObject application_entry(const wire::ApplicationStatus& application,
                             const std::vector<std::string>& to, ExportedBundle& bundle) {
  JsonObject entry;
  entry["charm"] = add_charm_file(application, bundle);
  if (!application.subordinate) entry["num_units"] = application.units.size();
  if (!to.empty()) entry["to"] = to_json(to);
  if (application.min_units > 0) entry["min_units"] = application.min_units;
  if (application.batch > 0) entry["batch"] = application.batch;
  if (application.exposed) {
    entry["expose"] = application.exposed_to.empty() ? Json(true) : to_json(application.exposed_to);
  }
  if (application.is_protected) entry["protected"] = true;
  if (application.is_trusted) entry["trust"] = true;
  if (application.constraints != wire::Constraints()) {
    entry["constraints"] = wire::to_string(application.constraints);
  }
  JsonObject storage;
  for (const auto& [name, request] : application.storage)
    storage[name] = storage_request_text(request);
  if (!storage.empty()) entry["storage"] = storage;
  const JsonObject resources = add_resource_files(application, bundle);
  if (!resources.empty()) entry["resources"] = resources;
  if (!application.config.empty()) entry["options"] = application.config;
  return entry;
}

}  // namespace

ExportedBundle bundle_of(ModelToExport model) {
  wire::ModelStatus& status = model.status;
  leave_out_the_dying(status);
  if (status.applications.empty()) {
    throw Error(ErrorKind::refused, "model '{}' has no applications, and a bundle needs one",
                status.name);
  }
  ExportedBundle bundle{.omissions = omissions_of(model)};
  ExportedPlacements placements = placements_of(model);
  std::ranges::copy(placements.omissions, std::back_inserter(bundle.omissions));

  JsonObject applications;
  for (const wire::ApplicationStatus& application : status.applications) {
    applications[application.name] =
        application_entry(application, placements.to[application.name], bundle);
  }
  std::vector<std::vector<std::string>> relations;
  for (const wire::RelationStatus& relation : status.relations) {
    if (relation.sides.size() == 1) continue;
    relations.push_back({relation.sides[0].label(), relation.sides[1].label()});
  }

  JsonObject document;
  document["model"] = status.name;
  if (!placements.machines.empty()) document["machines"] = placements.machines;
  document["applications"] = applications;
  if (!relations.empty()) document["relations"] = to_json(relations);
  bundle.text = yaml::dump(document);
  return bundle;
}

}  // namespace drover::cli
