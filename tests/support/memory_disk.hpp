#pragma once

#include "agent/station/host.hpp"

namespace drover::test {

/// A machine whose disk is memory. What its hooks do is left to the test.
class MemoryDisk : public agent::Host {
 public:
  std::string hostname() const override { return "simulated"; }
  std::vector<std::string> addresses() const override { return {}; }
  agent::Interface interface_of(const std::string& /*address*/) const override {
    return {"eth0", "02:00:00:00:00:01", "10.0.0.0/16"};
  }

  std::map<std::string, agent::Deployment> deployments() const override { return deployments_; }
  void deploy(const agent::Deployment& deployment) override {
    deployments_[deployment.unit] = deployment;
  }
  Task<void> recall(std::string unit) override {
    deployments_.erase(unit);
    charms_.erase(unit);
    journals_.erase(unit);
    co_return;
  }

  std::string charm_id(const std::string& unit) const override {
    return charms_.contains(unit) ? charms_.at(unit) : "";
  }
  Task<void> install_charm(std::string unit, std::string id, std::string /*archive*/) override {
    charms_[unit] = id;
    co_return;
  }
  bool has_hook(const std::string& /*unit*/, const std::string& /*hook*/) const override {
    return true;
  }

  Task<std::optional<std::string>> keep_resource(std::string /*unit*/, std::string name,
                                                 wire::uniter::Piece first,
                                                 std::optional<std::string> bytes) override {
    if (bytes) resources_.insert(first.digest);
    if (!resources_.contains(first.digest)) co_return std::nullopt;
    co_return "/resources/" + name;
  }

  std::string storage_path(const std::string& id, const std::string& location) const override {
    return location.empty() ? "/storage/" + id : location;
  }
  void attach_storage(const std::string& /*id*/,
                      const wire::uniter::StorageView& /*storage*/) override {}
  void detach_storage(const std::string& /*id*/, const std::string& /*location*/) override {}
  Task<void> destroy_storage(std::string /*id*/) override { co_return; }

  std::string read_journal(const std::string& unit) const override {
    return journals_.contains(unit) ? journals_.at(unit) : "";
  }
  void append_to_journal(const std::string& unit, const std::string& text) override {
    journals_.at(unit) += text;
  }
  void replace_journal(const std::string& unit, const std::string& text) override {
    journals_[unit] = text;
  }

  Task<int> run(agent::Launch /*launch*/) override { throw runs_nothing(); }
  void authorize(const std::vector<wire::SshKey>& /*keys*/) override {}
  Task<void> reboot() override { throw runs_nothing(); }
  Task<wire::ExecResult> converse(wire::ExecCommand /*command*/) override { throw runs_nothing(); }
  Task<void> oversee_session(std::string /*id*/) override { co_return; }
  Task<void> serve_juju_exec(agent::ToolHandler /*handler*/) override { co_return; }

 private:
  static Error runs_nothing() { return {ErrorKind::not_supported, "this machine runs nothing"}; }

  std::map<std::string, agent::Deployment> deployments_;
  std::map<std::string, std::string> charms_;
  std::set<std::string> resources_;
  std::map<std::string, std::string> journals_;
};

}  // namespace drover::test
