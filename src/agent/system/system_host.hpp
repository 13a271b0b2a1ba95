#pragma once

#include "agent/station/host.hpp"
#include "agent/system/charm_folder.hpp"
#include "agent/system/sessions.hpp"
#include "base/random.hpp"

namespace drover::agent {

/// The real machine. The agent's folder holds:
///
///     tools/                    a link to this program for each hook tool
///     running                   the running hook's mark
///     units/web-0/unit.json     the deployment
///     units/web-0/journal       its local state
///     units/web-0/charm/        its own copy of the charm
///     units/web-0/resources/    the files that it has fetched
///     storage/data-0/           storage, to which a link leads from the charm's location
class SystemHost final : public Host {
 public:
  /// Lays out the folder, and ends what an earlier agent's hook left running.
  SystemHost(const fs::path& folder, Random& random, bool owns_system = false);

  std::string hostname() const override;
  std::vector<std::string> addresses() const override;
  Interface interface_of(const std::string& address) const override;

  std::map<std::string, Deployment> deployments() const override;
  void deploy(const Deployment& deployment) override;
  Task<void> recall(std::string unit) override;

  std::string charm_id(const std::string& unit) const override;
  Task<void> install_charm(std::string unit, std::string id, std::string archive) override;
  bool has_hook(const std::string& unit, const std::string& hook) const override;

  Task<std::optional<std::string>> keep_resource(std::string unit, std::string name,
                                                 wire::uniter::Piece first,
                                                 std::optional<std::string> bytes) override;

  std::string storage_path(const std::string& id, const std::string& location) const override;
  void attach_storage(const std::string& id, const wire::uniter::StorageView& storage) override;
  void detach_storage(const std::string& id, const std::string& location) override;
  Task<void> destroy_storage(std::string id) override;

  std::string read_journal(const std::string& unit) const override;
  void append_to_journal(const std::string& unit, const std::string& text) override;
  void replace_journal(const std::string& unit, const std::string& text) override;

  Task<int> run(Launch launch) override;
  void authorize(const std::vector<wire::SshKey>& keys) override;
  Task<void> reboot() override;
  Task<wire::ExecResult> converse(wire::ExecCommand command) override {
    return sessions_.converse(std::move(command));
  }
  Task<void> oversee_session(std::string id) override { return sessions_.oversee(std::move(id)); }
  Task<void> serve_juju_exec(ToolHandler handler) override;

 private:
  fs::path folder_of(const std::string& unit) const;
  fs::path charm_of(const std::string& unit) const { return CharmFolder(folder_of(unit)).path(); }
  fs::path storage_folder(const std::string& id) const;
  fs::path journal_of(const std::string& unit) const { return folder_of(unit) / "journal"; }
  fs::path program_for(const std::string& unit, const std::string& hook,
                       bool is_action = false) const;
  Command command_for(const Launch& launch) const;
  void link_tools() const;

  fs::path folder_;
  Random& random_;
  bool owns_system_;
  Sessions sessions_;
};

}  // namespace drover::agent
