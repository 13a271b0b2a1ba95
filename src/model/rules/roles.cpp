#include "model/rules/roles.hpp"

#include <algorithm>

#include "base/sealing.hpp"
#include "wire/names.hpp"
#include "wire/roles.hpp"

namespace drover::model {
namespace {

std::string id_of_users_secret(const State& state, const std::string& name,
                               const std::string& application) {
  for (const Ref<Secret>& secret : state.records<Secret>(group::secrets_for(""))) {
    if (secret->info.id == name || secret->info.label == name) return secret->info.id;
  }
  throw Error(ErrorKind::not_found, "{} refers to the secret '{}', which the model does not have",
              application, name)
      .with_hint("run `drover add-secret {} value=...`; `drover secrets` lists them", name);
}

}  // namespace

void grant_referenced_secrets(Draft& draft, const std::string& application,
                              const JsonObject& options, bool is_new_charm) {
  const charm::Metadata& charm = draft->charm_of(application);
  if (!charm.is_role) return;
  std::set<std::string> names = is_new_charm ? charm.secrets : std::set<std::string>();
  wire::collect_secret_references(options, names);
  for (const std::string& name : names) {
    draft.edit<Secret>(id_of_users_secret(draft.state(), name, application),
                       [&](Secret& secret) { secret.info.grants.insert({.reader = application}); });
  }
}

void seal_vaults(Charm& charm, const wire::OpenedVaults& vaults, const std::string& key,
                 Random& random) {
  if (vaults.empty()) return;
  const std::string plain = encode(vaults);
  if (plain.size() > wire::uniter::most_vault_bytes) {
    throw Error(ErrorKind::limit, "a role's vaults may hold at most {} KB, in base64",
                wire::uniter::most_vault_bytes / 1024);
  }
  charm.vaults = seal(plain, key, path_of<Charm>(charm.id), random);
}

wire::OpenedVaults unsealed_vaults(const Charm& charm, const std::string& key) {
  if (charm.vaults.empty()) return {};
  return decode<wire::OpenedVaults>(unseal(charm.vaults, key, path_of<Charm>(charm.id)));
}

bool is_turn_free(const State& state, const std::string& unit) {
  const auto& application = state.get<Application>(wire::application_of(unit));
  const std::size_t quarter = state.keys(group::living_units_of(application.name)).size() / 4;
  const std::size_t most = application.batch > 0 ? static_cast<std::size_t>(application.batch)
                                                 : std::max<std::size_t>(quarter, 1);
  const Keys& holders = state.keys(group::turns_of(application.name));
  return holders.size() < most || holders.contains(unit);
}

void set_turn(Draft& draft, const std::string& unit, bool has_turn) {
  draft.edit<Report>(unit, [&](Report& report) { report.has_turn = has_turn; });
}

}  // namespace drover::model
