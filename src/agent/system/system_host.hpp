#pragma once

#include "agent/station/host.hpp"
#include "base/random.hpp"

namespace drover::agent {

/// The real machine. The agent's folder holds:
///
///     tools/                    a link to this program for each hook tool
///     running                   the running hook's mark
///     units/web-0/unit.json     the deployment
///     units/web-0/journal       its local state
///     units/web-0/charm/        its own copy of the charm
class SystemHost final : public Host {
 public:
  /// Lays out the folder, and ends what an earlier agent's hook left running.
  SystemHost(const fs::path& folder, Random& random);

  std::string hostname() const override;
  std::vector<std::string> addresses() const override;
  Interface interface_of(const std::string& address) const override;

  std::map<std::string, Deployment> deployments() const override;
  void deploy(const Deployment& deployment) override;
  Task<void> recall(std::string unit) override;

  bool has_charm(const std::string& unit) const override;
  Task<void> install_charm(std::string unit, std::string archive) override;
  bool has_hook(const std::string& unit, const std::string& hook) const override;

  std::string read_journal(const std::string& unit) const override;
  void append_to_journal(const std::string& unit, const std::string& text) override;
  void replace_journal(const std::string& unit, const std::string& text) override;

  Task<int> run(Launch launch) override;

 private:
  fs::path folder_of(const std::string& unit) const;
  fs::path charm_of(const std::string& unit) const { return folder_of(unit) / "charm"; }
  fs::path journal_of(const std::string& unit) const { return folder_of(unit) / "journal"; }
  fs::path program_for(const std::string& unit, const std::string& hook) const;
  Command command_for(const Launch& launch) const;
  void link_tools() const;

  fs::path folder_;
  Random& random_;
};

}  // namespace drover::agent
