#include "role/running/situation.hpp"

#include "base/digest.hpp"
#include "base/process.hpp"
#include "data/formats.hpp"

namespace drover::role {
namespace {

std::shared_ptr<const data::Vault> vault_for(const wire::uniter::Outlook& outlook) {
  data::Vault::Plains plains;
  for (const auto& [name, text] : outlook.vaults) plains[name] = from_base64(text);
  if (outlook.inventory) {
    for (const auto& [name, text] : outlook.inventory->vaults) plains[name] = from_base64(text);
  }
  return std::make_shared<const data::Vault>(data::Vault::of_opened(std::move(plains)));
}

}  // namespace

Installed Installed::find() {
  Environment environment = current_environment();
  const fs::path folder = environment["JUJU_CHARM_DIR"];
  if (folder.empty())
    throw Error(ErrorKind::refused, "{} works only inside a hook", wire::role_runner);
  const auto manifest = decode<Manifest>(read_file(folder / manifest_file));
  if (manifest.format != Manifest().format) {
    throw Error(ErrorKind::not_supported, "the role was packed in format {}, by a newer drover",
                manifest.format);
  }
  return {fs::canonical(folder), manifest, environment.contains("DROVER_SHARED_HOST")};
}

Situation::Situation(const Installed& installed, wire::uniter::Outlook given)
    : charm(installed),
      outlook(without_silent_units(std::move(given))),
      vault(vault_for(outlook)),
      secrets(outlook, *vault),
      neighbourhood(neighbourhood_of(outlook, charm.manifest, [this](const std::string& text) {
        return secrets.in_relation(text);
      })) {
  neighbourhood.variables.set("drover_folder", charm.unit_folder().string());
  neighbourhood.variables.set("drover_shared_host", charm.is_on_shared_host);

  // Their lines are not the user's, so errors do not quote them.
  const auto read_written = [&](std::string text, const std::string& name) {
    return data::read_yaml(
        std::move(text),
        {.file = name, .trusts_strings = true, .shows_source = false, .vault = vault});
  };
  if (outlook.inventory) {
    const data::Value variables =
        read_written(outlook.inventory->variables, "the pool's inventory");
    if (variables.is_dict()) from_inventory = variables.as_dict();
  }
  const data::Dict written =
      read_written(read_file(charm.folder / templates_file), "the definition").as_dict();
  ports = written.get("ports");
  publishes = written.get("publishes");
  try {
    // An option takes the place of a reference, which then need not be readable.
    data::Dict all = written.get("vars").as_dict();
    all.update(data::read_json(dump_json(outlook.config)).as_dict());
    chosen = secrets.in_definition(all).as_dict();
    secrets.in_definition(publishes);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::denied) throw;
    missing_secret = error;
  }
}

std::string Situation::digest(const std::string& salt) const {
  wire::uniter::Outlook lasting = outlook;
  lasting.circling.clear();
  lasting.secrets.clear();
  return sha256(salt + encode(lasting) + encode(secrets.contents()));
}

}  // namespace drover::role
