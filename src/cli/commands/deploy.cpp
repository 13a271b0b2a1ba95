#include "cli/commands/commands.hpp"
#include "cli/deploying/apply.hpp"
#include "cli/deploying/bundle_choice.hpp"
#include "cli/deploying/role_choice.hpp"
#include "cli/deploying/upload.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/placement.hpp"
#include "cli/input/settings.hpp"
#include "cli/plan/text.hpp"
#include "cli/pool/choice.hpp"
#include "role/packing/packing.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

bool names_a_bundle(const fs::path& path) {
  if (path.filename() == role::packing::definition_file) return false;
  return path.extension() == ".yaml" || path.extension() == ".yml" ||
         (fs::exists(path / "bundle.yaml") && !fs::exists(path / "metadata.yaml"));
}

Task<void> deploy_bundle(Invocation& call) {
  for (const char* flag :
       {"num-units", "to", "config", "constraints", "storage", "attach-storage", "resource"}) {
    if (!call.arguments.has(flag)) continue;
    throw Error(ErrorKind::invalid, "--{} is for a charm, not a bundle", flag)
        .with_hint("write it in the bundle, or in an --overlay");
  }
  if (call.arguments.operands.size() > 1)
    throw Error(ErrorKind::invalid, "a bundle names its own applications");
  const charm::Bundle bundle = co_await bundle_given_to(call);
  Connection model = co_await connect_to_model(call);
  const wire::ModelStatus status = co_await model.status();
  const Plan plan = make_plan(bundle, status, false, co_await pool_of(call));
  call.console.print(plan_text(plan, status, call.console.output_has_colour()));
  co_await apply_plan(model, bundle, plan);
}

int initial_units(const Arguments& arguments, const charm::Metadata& metadata) {
  const int units = arguments.count("num-units", 0).value_or(metadata.subordinate ? 0 : 1);
  if (metadata.subordinate && (units > 0 || arguments.has("to"))) {
    throw Error(ErrorKind::invalid,
                "'{}' is a subordinate charm, so it takes no --num-units or --to", metadata.name)
        .with_hint("it gets a unit beside each unit that `drover integrate` relates it to");
  }
  return units;
}

Task<void> run_deploy(Invocation& call) {
  const Arguments& arguments = call.arguments;
  const std::vector<std::string>& operands = arguments.operands;
  if (names_a_bundle(operands[0])) co_return co_await deploy_bundle(call);
  if (arguments.has("overlay"))
    throw Error(ErrorKind::invalid, "--overlay is for a bundle, not a charm");

  const charm::Archive charm =
      load_local_charm(call, operands[0], operands.size() > 1 ? operands[1] : "");
  const std::string name = operands.size() > 1 ? operands[1] : charm.metadata.name;
  wire::check_application_name(name);
  const ResourceFiles resources = resource_files(arguments.values("resource"), &charm.metadata);
  const int count = initial_units(arguments, charm.metadata);
  const charm::PoolNames pool = co_await names_to_place_on(call);
  wire::client::AddUnits growth{.application = name,
                                .count = count,
                                .machines = placement_of(arguments, count, pool),
                                .storage = arguments.list("attach-storage")};
  wire::client::Deploy request{
      .application = name,
      .charm_id = charm.id,
      .config = checked_values(initial_settings(arguments, name), charm.metadata.options),
      .constraints = constraints_of(arguments),
      .storage = storage_requests(arguments.values("storage")),
      .is_trusted = arguments.has("trust")};

  Connection model = co_await connect_to_model(call);
  growth.machines = co_await with_used_hosts_as_machines(call, model, growth.machines);
  // Units come last if they need what only an existing application can be given.
  const bool is_one_step = resources.empty() && growth.storage.empty();
  if (is_one_step) {
    request.units = growth.count;
    request.machines = growth.machines;
  }
  co_await upload_charm(model, charm);
  wire::client::Names units = co_await model.call(wire::client::deploy, request);
  co_await upload_resources(model, name, resources);
  if (!is_one_step) units = co_await model.call(wire::client::add_units, growth);
  call.console.say("Deployed {}, with {}.", name, counted(units.size(), "unit"));
  if (charm.metadata.subordinate) {
    call.console.say("It is a subordinate: `drover integrate {} APPLICATION` gives it units.",
                     name);
  }
}

}  // namespace

CommandSpec deploy_command() {
  return {
      .name = "deploy",
      .operands = {"CHARM [APPLICATION]", 1, 2},
      .summary = "Add an application from a charm or an Ansible role",
      .details =
          "CHARM is a .charm file, or the folder of a charm, of a role, or with a role.yaml.\n"
          "It returns at once. `drover wait` returns when the units are up. It also takes a "
          "bundle, which it applies as `drover up` does, but to the current model, whatever "
          "model the bundle names.",
      .examples = {"drover deploy ./charms/web -n 2 --config port=8080",
                   "drover deploy ./redis.charm cache --to 0", "drover deploy ./roles/web"},
      .flags = with_vault_flags(
          {model_flag(),
           num_units_flag(),
           to_flag(),
           config_flag(),
           {.names = "--force", .help = "changes nothing, since a charm's bases are not checked"},
           unsupported("--channel,--revision", "give the path of the charm that you want"),
           unsupported("--base,--series", "machines run the system that the provider has"),
           constraints_flag(),
           storage_flag(),
           attach_storage_flag(),
           resource_flag(),
           trust_flag(),
           overlay_flag(),
           unsupported("--device", "machines get no devices"),
           unsupported("--bind", "a model has one network, which every endpoint uses"),
           unsupported("--map-machines,--dry-run", "for bundles, see `drover help up`")}),
      .run = run_deploy};
}

}  // namespace drover::cli
