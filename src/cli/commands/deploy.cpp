#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/placement.hpp"
#include "cli/input/settings.hpp"
#include "cli/plan/apply.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

charm::Archive load_charm_to_deploy(const std::string& given) {
  const fs::path path = given;
  const bool is_bundle_folder =
      fs::exists(path / "bundle.yaml") && !fs::exists(path / "metadata.yaml");
  if (is_bundle_folder || path.extension() == ".yaml" || path.extension() == ".yml") {
    throw Error(ErrorKind::invalid, "{} is not a charm", given)
        .with_hint("for a bundle, run `drover up {}`", given);
  }
  const bool looks_like_path = given.find_first_of("./") != std::string::npos;
  if (given.starts_with("ch:") || (!looks_like_path && !fs::exists(path))) {
    throw Error(ErrorKind::not_supported, "drover cannot fetch '{}' from Charmhub", given)
        .with_hint("download the charm, and give the path of its .charm file or its folder");
  }
  return charm::load_archive(path);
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
  const std::vector<std::string>& operands = call.arguments.operands;
  const charm::Archive charm = load_charm_to_deploy(operands[0]);
  const std::string name = operands.size() > 1 ? operands[1] : charm.metadata.name;
  wire::check_application_name(name);
  const int count = initial_units(call.arguments, charm.metadata);
  const wire::client::Deploy request{
      .application = name,
      .charm_id = charm.id,
      .config = checked_values(initial_settings(call.arguments, name), charm.metadata.options),
      .units = count,
      .machines = placement_of(call.arguments, count)};

  Connection model = co_await connect_to_model(call);
  co_await upload_charm(model, charm);
  const wire::client::Names units = co_await model.call(wire::client::deploy, request);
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
      .summary = "Add an application from a charm's folder or .charm file",
      .details = "It returns at once. `drover wait` returns when the units are up.",
      .examples = {"drover deploy ./charms/web -n 2 --config port=8080",
                   "drover deploy ./redis.charm cache --to 0"},
      .flags =
          {model_flag(),
           num_units_flag(),
           to_flag(),
           config_flag(),
           {.names = "--force", .help = "changes nothing, since a charm's bases are not checked"},
           unsupported("--channel,--revision", "give the path of the charm that you want"),
           unsupported("--base,--series", "machines run the system that the provider has"),
           unsupported("--constraints", "machines are as the provider makes them"),
           unsupported("--storage,--attach-storage,--device", "units have no storage or devices"),
           unsupported("--resource", "put the file in the charm"),
           unsupported("--bind", "a model has one network, which every endpoint uses"),
           unsupported("--trust", "drover gives charms no cloud credentials"),
           unsupported("--overlay,--map-machines,--dry-run", "for bundles, see `drover help up`")},
      .run = run_deploy};
}

}  // namespace drover::cli
