#pragma once

#include "async/runner.hpp"
#include "controller/hosting/host.hpp"
#include "wire/controller_facade.hpp"

namespace drover::controller {

/// The controller's models. It follows the store's list of them, and keeps a host with its
/// workers running for each.
class Catalogue {
 public:
  explicit Catalogue(const Surroundings& surroundings);

  /// Calls `on_ready` once the models are listed, and runs until it is cancelled.
  Task<void> run(std::function<void()> on_ready);

  /// Waits while the model is being loaded. Throws `not_found`, or why it cannot be loaded.
  Task<std::shared_ptr<Host>> find(std::string name);
  std::optional<std::string> name_of(const std::string& uuid) const;

  /// Every model that can be loaded.
  Task<std::vector<std::shared_ptr<Host>>> hosts();

  Task<std::shared_ptr<Host>> add(wire::controller::AddModel request);
  Task<void> await_removal(std::string name);

 private:
  struct Entry {
    std::string uuid;
    std::shared_ptr<Host> host;
    std::optional<Error> failure;
  };

  Task<void> follow_store(std::function<void()> on_ready);
  void take_listing(const store::Listing& listing);
  Task<void> keep_hosted(std::string name, std::string uuid);
  Task<void> host_until_dead(std::string name, std::string uuid);

  const Surroundings& world_;
  std::map<std::string, Entry> entries_;  ///< By name.
  async::Signal changed_;
  async::Runner runner_;
};

}  // namespace drover::controller
