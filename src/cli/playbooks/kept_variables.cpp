#include "cli/playbooks/kept_variables.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "data/python.hpp"
#include "data/tagged_yaml.hpp"
#include "data/vault_origin.hpp"
#include "jinja/templar.hpp"
#include "play/assignment/results.hpp"

namespace drover::cli {
namespace {

constexpr std::size_t most_kept_bytes = std::size_t{512} * 1024;

/// A vault holds only text, so a number becomes a template that converts an item of this list.
constexpr const char* sealed_numbers_name = "drover_sealed_numbers";

bool is_about_connecting(const std::string& name) {
  if (!name.starts_with("ansible_") || name.ends_with("_interpreter")) return false;
  return play::tasks::is_reserved_fact(name) || name.ends_with("_pass") ||
         name.ends_with("_password");
}

}  // namespace

const data::VaultSecret* VariableKeeper::secret_of_file(const data::Value& value) {
  const data::Origin origin = value.origin();
  if (!origin) return nullptr;
  const std::string& file = origin.source->file;
  const auto [entry, is_new] = secrets_of_files_.try_emplace(file);
  std::optional<data::VaultSecret>& secret = entry->second;
  if (is_new && fs::is_regular_file(file)) {
    const std::string text = read_file(file);
    if (data::Vault::is_encrypted(text)) secret = vault_->open(text).secret;
  }
  return secret ? &*secret : nullptr;
}

data::Value VariableKeeper::sealed(const data::Value& value, const data::VaultSecret* secret) {
  if (const data::VaultSecret* own = secret_of_file(value)) secret = own;
  if (value.is_list()) {
    data::List items;
    for (const data::Value& item : value.as_list()) items.push_back(sealed(item, secret));
    return items;
  }
  if (value.is_dict()) {
    data::Dict entries;
    for (const auto& [key, item] : value.as_dict()) {
      // A number has no origin, but its key has.
      const data::VaultSecret* of_key = secret_of_file(key);
      entries.set(key, sealed(item, of_key != nullptr ? of_key : secret));
    }
    return entries;
  }
  if (secret == nullptr || value.is_none() || value.is_bool() ||
      value.object_of<data::EncryptedText>() != nullptr) {
    return value;
  }
  const std::string text = data::to_str(value);
  const data::VaultSecret key{
      jinja::has_templates(value) ? std::string(data::template_vault_id) : secret->id,
      secret->password};
  data::Value& made = sealed_[{key.id + ";" + key.password, text}];
  if (made.is_none()) {
    made = std::shared_ptr<data::Object>(std::make_shared<data::EncryptedText>(
        data::Vault::encrypt(text, key), vault_, data::Origin(), true));
  }
  if (!value.is_int() && !value.is_real()) return made;
  numbers_.push_back(made);
  return data::Value::trusted(fmt::format("{{{{ {}[{}] | {} }}}}", sealed_numbers_name,
                                          numbers_.size() - 1, value.type_name()));
}

void VariableKeeper::open_vaults_in(const data::Value& value, wire::OpenedVaults& opened) {
  if (value.is_list()) {
    for (const data::Value& item : value.as_list()) open_vaults_in(item, opened);
  } else if (value.is_dict()) {
    for (const auto& [key, item] : value.as_dict()) open_vaults_in(item, opened);
  } else if (const auto* secret = value.object_of<data::EncryptedText>()) {
    try {
      const std::string plain = secret->plain().as_string();
      opened[data::Vault::name_of(secret->ciphertext())] = to_base64(plain);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::denied) throw;
      const Place place = error.place().value_or(Place());
      warn_(fmt::format(
          "{}:{}: no password opens this vault value, so roles cannot read it. Add the host again "
          "with --ask-vault-password or --vault-password-file",
          place.file, place.line));
    }
  }
}

void VariableKeeper::keep(const std::vector<inventory::NamedLayer>& layers,
                          wire::HostInventory& host) {
  data::Dict variables;
  for (const inventory::NamedLayer& layer : layers) {
    if (layer.kind == inventory::NamedLayer::Kind::identity) continue;
    data::Dict wanted;
    for (const auto& [name, value] : layer.variables.as_dict()) {
      if (!is_about_connecting(data::to_str(name))) wanted.set(name, value);
    }
    variables =
        data::combine_variables(variables, sealed(wanted, nullptr).as_dict(), merges_hashes_);
  }
  if (!numbers_.empty()) variables.set(sealed_numbers_name, std::exchange(numbers_, {}));
  open_vaults_in(variables, host.vaults);
  host.variables = data::write_tagged_yaml(variables);
  if (host.variables.size() > most_kept_bytes) {
    throw Error(ErrorKind::limit, "host {} has over {} KB of variables, which a pool does not keep",
                host.name, most_kept_bytes / 1024)
        .with_hint("put bulky data in a role's files");
  }
}

}  // namespace drover::cli
