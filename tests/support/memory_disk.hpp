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

  bool has_charm(const std::string& unit) const override { return charms_.contains(unit); }
  Task<void> install_charm(std::string unit, std::string /*archive*/) override {
    charms_.insert(unit);
    co_return;
  }
  bool has_hook(const std::string& /*unit*/, const std::string& /*hook*/) const override {
    return true;
  }

  std::string read_journal(const std::string& unit) const override {
    return journals_.contains(unit) ? journals_.at(unit) : "";
  }
  void append_to_journal(const std::string& unit, const std::string& text) override {
    journals_.at(unit) += text;
  }
  void replace_journal(const std::string& unit, const std::string& text) override {
    journals_[unit] = text;
  }

  Task<int> run(agent::Launch /*launch*/) override {
    throw Error(ErrorKind::not_supported, "this machine runs nothing");
  }

 private:
  std::map<std::string, agent::Deployment> deployments_;
  std::set<std::string> charms_;
  std::map<std::string, std::string> journals_;
};

}  // namespace drover::test
