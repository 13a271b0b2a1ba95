#include "cli/deploying/role_choice.hpp"

#include "cli/playbooks/check_report.hpp"
#include "cli/playbooks/flags.hpp"
#include "cli/playbooks/vault_flags.hpp"
#include "cli/pool/choice.hpp"
#include "role/packing/packing.hpp"
#include "settings/config_file.hpp"

namespace drover::cli {
namespace {

/// An ansible.cfg beside the definition comes first, so that it is the same charm from anywhere.
settings::Settings settings_beside(const fs::path& folder, const data::Warn& warn) {
  Environment environment = current_environment();
  const bool is_private =
      (fs::status(folder).permissions() & fs::perms::others_write) == fs::perms::none;
  if (is_private && fs::exists(folder / "ansible.cfg")) {
    environment.try_emplace("ANSIBLE_CONFIG", folder / "ansible.cfg");
  }
  return settings::load_settings(environment, false, warn);
}

std::vector<fs::path> password_files_of(const VaultSources& sources) {
  std::vector<std::string> names = sources.password_files;
  for (const std::string& id : sources.ids) names.push_back(id.substr(id.find('@') + 1));
  std::vector<fs::path> files;
  for (const std::string& name : names) {
    files.push_back(settings::resolve_path(name, current_environment(), fs::current_path()));
  }
  return files;
}

class CommandLinePacker final : public charm::RolePacker {
 public:
  explicit CommandLinePacker(const Invocation& call)
      : call_(call),
        packer_(
            {.clock = call.clock,
             .warn = warn_,
             .show_error =
                 [&call](const Error& error) {
                   call.console.print_error(printable(with_short_paths(error).render()));
                 },
             .settings = [this](const fs::path& folder) { return settings_beside(folder, warn_); },
             .vault = [this](const settings::Settings& settings) { return vault_for(settings); },
             .password_files =
                 [&call](const settings::Settings& settings) {
                   return password_files_of(vault_sources_of(call.arguments, settings));
                 },
             .has_inventory = has_pool(call)}) {}

  charm::Archive pack(const charm::WrittenApplication& application) override {
    return with_short_errors([&] { return packer_.pack(application); });
  }

  charm::Archive load(const fs::path& path, const std::string& application) override {
    if (fs::exists(path / "metadata.yaml") || !fs::is_directory(path))
      return packer_.load(path, application);
    return with_short_errors([&] { return packer_.load(path, application); });
  }

 private:
  static charm::Archive with_short_errors(const std::function<charm::Archive()>& make) {
    try {
      return make();
    } catch (const Error& error) {
      throw with_short_paths(error);
    }
  }

  void warn_once(const std::string& message) {
    if (!warned_.insert(message).second) return;
    plain_warnings(call_.console)(with_short_paths({ErrorKind::invalid, "{}", message}).message());
  }

  std::shared_ptr<const data::Vault> vault_for(const settings::Settings& settings) {
    call_.arguments.allow_one_of({"ask-vault-password", "vault-password-file"});
    auto& vault = vaults_[settings.file];
    if (!vault) vault = gather_vault(vault_sources_of(call_.arguments, settings), warn_);
    return vault;
  }

  const Invocation& call_;
  std::set<std::string> warned_;
  data::Warn warn_ = [this](const std::string& message) { warn_once(message); };
  std::map<fs::path, std::shared_ptr<const data::Vault>> vaults_;  ///< By ansible.cfg.
  role::packing::Packer packer_;
};

}  // namespace

std::vector<Flag> with_vault_flags(std::vector<Flag> own) {
  std::ranges::copy(vault_secret_flags(), std::back_inserter(own));
  return own;
}

std::unique_ptr<charm::RolePacker> role_packer_for(const Invocation& call) {
  return std::make_unique<CommandLinePacker>(call);
}

}  // namespace drover::cli
