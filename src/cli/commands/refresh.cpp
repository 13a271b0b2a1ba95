#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/deploying/bundle_choice.hpp"
#include "cli/deploying/role_choice.hpp"
#include "cli/deploying/upload.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/placement.hpp"
#include "cli/input/settings.hpp"
#include "cli/status/lookup.hpp"

namespace drover::cli {
namespace {

Task<void> roll_charm_back(Invocation& call, std::string name) {
  for (const char* flag : {"path", "config", "resource", "storage", "trust"})
    call.arguments.allow_one_of({"rollback", flag});
  Connection model = co_await connect_to_model(call);
  co_await model.call(
      wire::client::rollback,
      {.application = name, .of_charm = true, .batch_once = call.arguments.count("batch", 0)});
  call.console.say("Returning {} to its earlier charm.", name);
}

Task<void> run_refresh(Invocation& call) {
  const Arguments& arguments = call.arguments;
  const std::string& name = arguments.operands[0];
  if (arguments.has("rollback")) co_return co_await roll_charm_back(call, name);

  std::optional<charm::Archive> charm;
  if (const auto path = arguments.text("path")) charm = load_local_charm(call, *path, name);
  const ResourceFiles resources =
      resource_files(arguments.values("resource"), charm ? &charm->metadata : nullptr);
  if (!charm && resources.empty()) {
    throw Error(ErrorKind::not_supported, "drover cannot fetch a newer charm from Charmhub")
        .with_hint("give its .charm file or its folder: drover refresh {} --path PATH", name);
  }
  const Assignments settings = initial_settings(arguments, name);
  wire::client::UpdateApplication change{
      .application = name,
      .config =
          charm ? checked_values(settings, charm->metadata.options) : written_values(settings),
      .batch_once = arguments.count("batch", 0)};
  if (arguments.has("trust")) change.is_trusted = true;

  Connection model = co_await connect_to_model(call);
  const wire::ModelStatus status = co_await model.status();
  const wire::ApplicationStatus& application = find_application(status, name);
  for (const auto& [resource, file] : resources) {
    if (charm || application.resources.contains(resource)) continue;
    throw Error(ErrorKind::invalid, "{} has no resource '{}'", name, resource)
        .with_nearest(resource, keys_of(application.resources));
  }
  change.storage = storage_requests(arguments.values("storage"));
  change.storage->insert(application.storage.begin(), application.storage.end());
  change.charm_id = charm ? charm->id : application.charm_id;
  if (charm) co_await upload_charm(model, *charm);
  co_await upload_resources(model, name, resources);
  co_await model.update(change);
  call.console.say("Refreshing {}. `drover wait` returns when its units have the change.", name);
}

Task<void> run_attach_resource(Invocation& call) {
  std::vector<std::string>& operands = call.arguments.operands;
  call.arguments.flags["resource"] = {operands.begin() + 1, operands.end()};
  return run_refresh(call);
}

}  // namespace

CommandSpec refresh_command() {
  return {
      .name = "refresh",
      .aliases = {"upgrade-charm"},
      .operands = {"APPLICATION", 1, 1},
      .summary = "Give an application another charm",
      .details =
          "Its units get the new files, and run upgrade-charm and config-changed. With a "
          "batch, each few units wait until those before them are active and idle, and the "
          "first failure halts the rest.",
      .examples = {"drover refresh web --path ./charms/web --batch 1",
                   "drover refresh web --rollback"},
      .flags = with_vault_flags(
          {model_flag(),
           {.names = "--path",
            .value = "CHARM",
            .help = "its .charm file or its folder, or a role's"},
           batch_flag(),
           rollback_flag(),
           config_flag(),
           resource_flag(),
           storage_flag(),
           trust_flag(),
           {.names = "--force", .help = "changes nothing, since a charm's bases are not checked"},
           {.names = "--force-base", .help = "likewise"},
           {.names = "--force-units",
            .help = "changes nothing: units in error always take the charm"},
           unsupported("--channel,--revision,--switch",
                       "give --path, with the charm that you want"),
           unsupported("--base", "machines run the system that the provider has"),
           unsupported("--bind", "a model has one network, which every endpoint uses")}),
      .run = run_refresh};
}

CommandSpec attach_resource_command() {
  return {.name = "attach-resource",
          .operands = {"APPLICATION NAME=FILE...", 2, any_number},
          .summary = "Give an application's resource another file",
          .details = "Its units then run upgrade-charm.",
          .examples = {"drover attach-resource web site=./site.tar"},
          .flags = {model_flag(), batch_flag()},
          .run = run_attach_resource};
}

}  // namespace drover::cli
