#include "cli/playbooks/vault_secrets.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/capture.hpp"
#include "base/text.hpp"
#include "cli/input/secret_prompt.hpp"

namespace drover::cli {
namespace {

using data::VaultSecret;

struct SecretSource {
  std::string id;
  std::string place;  ///< A path, or "prompt".
  bool is_labelled = false;
};

std::vector<SecretSource> sources_in_order(const VaultSources& sources) {
  std::vector<SecretSource> ordered;
  for (const std::string& given : sources.ids) {
    const std::size_t at = given.find('@');
    const std::string label = at == given.npos ? "" : trim(given.substr(0, at));
    ordered.push_back(
        {label.empty() ? sources.default_id : label, trim(given.substr(at + 1)), true});
  }
  for (const std::string& file : sources.password_files)
    ordered.push_back({sources.default_id, file, false});
  if (sources.asks) ordered.push_back({sources.default_id, "prompt", false});
  return ordered;
}

std::string prompted_password(const SecretSource& source, bool is_new) {
  const std::string what =
      source.is_labelled ? fmt::format("password ({}): ", source.id) : "password: ";
  if (!is_new) return trim(ask_for_secret("Vault " + what));
  const std::string prompt = (source.is_labelled ? "ew vault " : "ew Vault ") + what;
  std::string password = trim(ask_for_secret("N" + prompt));
  if (!password.empty() &&
      password != trim(ask_for_secret((source.is_labelled ? "Confirm n" : "Confirm N") + prompt))) {
    throw Error(ErrorKind::invalid, "Passwords do not match");
  }
  return password;
}

std::string without_line_ends(std::string text) {
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text.erase(0, text.find_first_not_of("\r\n"));
}

std::string scripted_password(const fs::path& script, const std::string& id) {
  Command command{.argv = {script}, .own_session = false};
  if (script.stem().string().ends_with("-client")) command.argv = {script, "--vault-id", id};
  Captured ended;
  try {
    ended = capture_output(command, {.input = STDIN_FILENO, .error = STDERR_FILENO});
  } catch (Error& error) {
    throw std::move(error).with_hint("if it holds the password itself, run: chmod -x {}",
                                     script.string());
  }
  if (ended.status != 0) {
    throw Error(ErrorKind::failed, "the vault password script {} ended with status {}",
                script.string(), ended.status);
  }
  return without_line_ends(std::move(ended.output));
}

/// A script may go by the name that it was called by, so links are not followed.
fs::path password_path(const std::string& place) {
  const char* home = std::getenv("HOME");
  if (place.empty())
    throw Error(ErrorKind::invalid, "the name of the vault password file is empty");
  const fs::path path =
      fs::absolute(place.starts_with("~/") && home != nullptr ? home + place.substr(1) : place);
  if (fs::exists(path)) return path.lexically_normal();
  throw Error(ErrorKind::not_found, "The vault password file {} was not found", path.string());
}

/// A password file may itself be a vault, which the earlier secrets open.
std::string stored_password(const SecretSource& source, const std::vector<VaultSecret>& earlier) {
  const fs::path path = password_path(source.place);
  if (fs::is_regular_file(path) && access(path.c_str(), X_OK) == 0)
    return scripted_password(path, source.id);
  std::string text = trim(read_file(path));
  if (!data::Vault::is_encrypted(text)) return text;
  return without_line_ends(data::Vault(earlier).decrypt(text));
}

std::vector<VaultSecret> gather_secrets(const VaultSources& sources, bool are_new,
                                        const data::Warn& warn) {
  std::vector<VaultSecret> secrets;
  std::vector<std::pair<std::string, Error>> failures;
  for (const SecretSource& source : sources_in_order(sources)) {
    const bool prompts = source.place == "prompt" || source.place == "prompt_ask_vault_pass";
    try {
      std::string password =
          prompts ? prompted_password(source, are_new) : stored_password(source, secrets);
      if (password.empty())
        throw Error(ErrorKind::invalid, "the vault password from {} is empty", source.place);
      secrets.push_back({source.id, std::move(password)});
    } catch (const Error& error) {
      if (prompts) throw;
      failures.emplace_back(source.id, error);
    }
  }
  if (secrets.empty() && failures.size() == 1) throw Error(failures.back().second);
  for (const auto& [id, error] : failures) {
    const bool is_missing = error.kind() == ErrorKind::not_found;
    warn(fmt::format("Error {} ({}): {}",
                     is_missing ? "getting vault password file" : "in vault password file loading",
                     id, error.message()));
  }
  if (secrets.empty() && !failures.empty()) throw Error(failures.back().second);
  return secrets;
}

}  // namespace

std::shared_ptr<const data::Vault> gather_vault(const VaultSources& sources,
                                                const data::Warn& warn) {
  std::vector<VaultSecret> secrets = gather_secrets(sources, false, warn);
  // Ansible takes a file's BOM for a part of the password, so a vault may need it or not.
  for (const VaultSecret& secret : std::vector(secrets)) {
    const std::string_view clean = without_bom(secret.password);
    if (clean != secret.password) secrets.push_back({secret.id, std::string(clean)});
  }
  return std::make_shared<const data::Vault>(std::move(secrets), sources.ids_must_match);
}

std::vector<VaultSecret> gather_new_secrets(const VaultSources& sources, const data::Warn& warn) {
  VaultSources at_least_one = sources;
  if (sources.ids.empty() && sources.password_files.empty()) at_least_one.asks = true;
  return gather_secrets(at_least_one, true, warn);
}

}  // namespace drover::cli
