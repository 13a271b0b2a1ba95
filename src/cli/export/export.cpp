#include <algorithm>

#include "base/digest.hpp"
#include "cli/commands/commands.hpp"
#include "cli/export/bundle_text.hpp"
#include "cli/export/inventory_text.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/pool/choice.hpp"
#include "data/vault_origin.hpp"

namespace drover::cli {
namespace {

void check_free_for_export(const Invocation& call, const fs::path& folder) {
  if (!fs::exists(folder)) return;
  if (!fs::is_directory(folder))
    throw Error(ErrorKind::already_exists, "{} is not a folder", folder.string());
  if (fs::is_empty(folder) || call.arguments.has("force")) return;
  throw Error(ErrorKind::already_exists, "{} is not empty, so nothing was written", folder.string())
      .with_hint("name another folder, or give --force to replace an export's files in it");
}

Task<std::string> download_whole(Connection& model, ExportedFile file) {
  std::string bytes;
  for (bool has_more = true; has_more; ++file.source.chunk) {
    const wire::uniter::Piece piece = co_await model.call(wire::client::download, file.source);
    if (piece.digest != file.digest) {
      throw Error(ErrorKind::refused, "{} was changed meanwhile, so nothing was written",
                  file.source.application)
          .with_hint("export it again");
    }
    bytes += from_base64(piece.data);
    has_more = !piece.last;
  }
  co_return bytes;
}

/// An application keeps its resources and storage requests, even when a refresh drops their names.
Task<void> forget_what_charm_lacks(Connection& model, wire::ApplicationStatus& application) {
  if (application.resources.empty() && application.storage.empty()) co_return;
  const charm::Archive archive = charm::open_archive(co_await download_whole(
      model, {.source = {.application = application.name}, .digest = application.charm_id}));
  const charm::Metadata& known = archive.metadata;
  std::erase_if(application.resources,
                [&](const auto& entry) { return !known.resources.contains(entry.first); });
  std::erase_if(application.storage,
                [&](const auto& entry) { return !known.stores.contains(entry.first); });
}

/// Nothing takes its place until all has been downloaded.
Task<void> write_export(Connection& model, const ExportedBundle& bundle, fs::path folder) {
  fs::create_directories(folder);
  const TemporaryFolder staging(folder);
  for (const auto& [path, file] : bundle.files) {
    fs::create_directories((staging.path() / path).parent_path());
    replace_file(staging.path() / path, co_await download_whole(model, file));
  }
  for (const auto& [path, file] : bundle.files) {
    fs::create_directories((folder / path).parent_path());
    fs::rename(staging.path() / path, folder / path);
  }
  replace_file(folder / "bundle.yaml", bundle.text);
}

Task<void> export_bundle(Invocation& call) {
  const std::vector<std::string>& operands = call.arguments.operands;
  const fs::path folder = operands.empty() ? chosen_model(call) : operands.front();
  check_free_for_export(call, folder);
  Connection model = co_await connect_to_model(call);
  ModelToExport exported;
  exported.pool = names_of(co_await pool_of(call));
  exported.status = co_await model.status();
  exported.details = co_await model.call(wire::client::machine_details, false);
  exported.config = co_await model.call(wire::client::model_config, {});
  exported.secrets = co_await model.call(wire::client::secrets, {});
  for (wire::ApplicationStatus& application : exported.status.applications) {
    co_await forget_what_charm_lacks(model, application);
  }

  const ExportedBundle bundle = bundle_of(exported);
  co_await write_export(model, bundle, folder);
  for (const std::string& omission : bundle.omissions)
    call.console.remark("Warning: {}.", omission);
  call.console.say("Wrote model '{}' to {}, with {} beside it.", exported.status.name,
                   (folder / "bundle.yaml").string(), counted(bundle.files.size(), "file"));
}

void warn_of_sealed_templates(const Console& console, const wire::HostInventory& host) {
  if (host.variables.find(data::template_vault_id) == std::string::npos) return;
  console.remark(
      "Warning: host {} has a template from an encrypted file, which Ansible will take for "
      "text. Give Ansible its own inventory too, after this one.",
      host.name);
}

Task<void> export_inventory(Invocation& call) {
  if (!call.arguments.operands.empty() || call.arguments.has("force")) {
    call.exit_status = exit_usage;
    throw Error(ErrorKind::invalid, "--inventory prints, so it takes no folder and no --force")
        .with_hint("drover export --inventory > hosts.yml");
  }
  Connection model = co_await connect_to_model(call);
  const wire::ModelStatus status = co_await model.status();
  const auto details = co_await model.call(wire::client::machine_details, true);
  for (const auto& [machine, known] : details) {
    if (known.inventory) warn_of_sealed_templates(call.console, *known.inventory);
  }
  const provider::PoolHosts pool = (co_await pool_of(call)).value_or(provider::PoolHosts());
  call.console.print(ansible_inventory_of(status, details, pool, call.home.root()));
}

Task<void> run_export(Invocation& call) {
  return call.arguments.has("inventory") ? export_inventory(call) : export_bundle(call);
}

}  // namespace

CommandSpec export_command() {
  return {.name = "export",
          .operands = {"[FOLDER]", 0, 1},
          .summary = "Write a model as a bundle, or print it as an inventory for Ansible",
          .details =
              "FOLDER, which by default has the model's name, gets bundle.yaml with the charms and "
              "resources that it names. `drover up FOLDER` makes the same model of it, here or on "
              "another controller. A warning tells of whatever a bundle cannot say. No secret and "
              "no vault's plain text is written.",
          .examples = {"drover export backup", "drover export --inventory"},
          .flags = {model_flag(),
                    {.names = "--inventory", .help = "print a YAML inventory for Ansible instead"},
                    {.names = "--force", .help = "write into a folder that is not empty"}},
          .run = run_export};
}

}  // namespace drover::cli
