#include "role/packing/vaults.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/loader.hpp"
#include "playbook/keywords.hpp"
#include "role/packing/values.hpp"
#include "wire/roles.hpp"

namespace drover::role::packing {
namespace {

struct FoundVault {
  std::string ciphertext;
  int line = 0;  ///< 0 for a whole file.
};

/// Text that is no YAML has none, whatever it quotes.
std::vector<FoundVault> vaults_in(const std::string& text, const fs::path& name) {
  if (data::Vault::is_encrypted(text)) return {{text}};
  constexpr std::string_view header = "$ANSIBLE_VAULT;";
  if (text.find(header) == std::string::npos) return {};
  data::Value values;
  try {
    values = data::Loader(nullptr, nullptr).parse(text, name);
  } catch (const Error&) {
    return {};
  }
  std::vector<FoundVault> found;
  for_each_leaf(values, [&](const data::Value& leaf) {
    const auto* value = leaf.object_of<data::EncryptedText>();
    if (value == nullptr) return;
    const std::string& ciphertext = value->ciphertext();
    // Its first line of digits begins with its salt, so no other vault has it.
    const std::vector<std::string> lines = split(ciphertext, '\n');
    const std::size_t digits = lines.size() < 2 ? std::string::npos : text.find(trim(lines[1]));
    const auto breaks = digits == std::string::npos
                            ? 0
                            : std::ranges::count(std::string_view(text).substr(0, digits), '\n');
    found.push_back({ciphertext, static_cast<int>(breaks)});
  });
  return found;
}

void open_text(const std::string& text, const fs::path& file, const data::Vault& vault,
               wire::OpenedVaults& opened) {
  for (const auto& [ciphertext, line] : vaults_in(text, file)) {
    try {
      const std::string plain = vault.decrypt(ciphertext);
      const bool is_new = opened.emplace(data::Vault::name_of(ciphertext), to_base64(plain)).second;
      if (is_new) open_text(plain, file, vault, opened);
    } catch (Error& error) {
      if (error.place()) throw;
      throw std::move(error).at({.file = file, .line = line, .column = 1});
    }
  }
}

}  // namespace

bool has_vaults(const charm::Contents& contents) {
  return std::ranges::any_of(contents, [](const auto& entry) {
    return !vaults_in(entry.second.data, entry.first).empty();
  });
}

wire::OpenedVaults open_vaults(const charm::Contents& contents, const data::Vault& vault,
                               const SourceOfMember& source_of) {
  wire::OpenedVaults opened;
  for (const auto& [path, member] : contents) {
    if (member.kind != charm::Member::Kind::file) continue;
    if (std::ranges::count(vault.secrets(), trim(member.data), &data::VaultSecret::password) > 0) {
      throw Error(ErrorKind::refused,
                  "{} holds a vault's password, which must not leave this machine",
                  source_of(path).string())
          .with_hint("move it out of the folders that are packed");
    }
    open_text(member.data, source_of(path), vault, opened);
  }
  if (encode(opened).size() > wire::uniter::most_vault_bytes) {
    throw Error(ErrorKind::limit, "a role's vaults may hold {} KB in all, counted in base64",
                wire::uniter::most_vault_bytes >> 10U)
        .with_hint("keep large files outside vaults, and encrypt only the key that opens them");
  }
  return opened;
}

}  // namespace drover::role::packing
