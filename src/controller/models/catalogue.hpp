#pragma once

#include "async/runner.hpp"
#include "controller/hosting/host.hpp"
#include "controller/ownership/owners.hpp"
#include "wire/controller_facade.hpp"

namespace drover::controller {

/// The controller's models. It follows the store's list of them, and keeps a host with its
/// workers running for each; in a shared store, for each that it owns.
class Catalogue {
 public:
  explicit Catalogue(const Surroundings& surroundings);

  /// Calls `on_ready` once the models are listed, and runs until it is cancelled.
  Task<void> run(std::function<void()> on_ready);

  /// Waits while the model is being loaded. Throws `not_found`, why it cannot be loaded, or
  /// `disconnected` if it is another controller's.
  Task<std::shared_ptr<Host>> find(std::string name);

  /// The owner's address, if that is another controller. Waits while the model has no owner.
  Task<std::optional<std::string>> owner_elsewhere(std::string name);

  /// The other controllers' addresses; none unless the store is shared.
  std::optional<std::vector<std::string>> peers() const;

  /// Throws if this controller is cut off from a shared store.
  void check_in_touch() const;

  std::optional<std::string> name_of(const std::string& uuid) const;
  std::optional<std::string> uuid_of(const std::string& name) const;
  std::vector<std::string> names() const { return keys_of(entries_); }

  /// Every model that can be loaded here.
  Task<std::vector<std::shared_ptr<Host>>> hosts();

  /// Those, and the models of other controllers.
  Task<std::vector<wire::controller::ModelSummary>> summaries();

  Task<wire::controller::ModelSummary> add(wire::controller::AddModel request);
  Task<void> await_removal(std::string name);

 private:
  struct Entry {
    std::string uuid;
    std::shared_ptr<Host> host;
    std::optional<Error> failure;
  };

  Task<void> follow_store(std::function<void()> on_ready);
  void take_listing(const store::Listing& listing);
  bool is_listed(const std::string& name, const std::string& uuid) const;
  void update(const std::string& name, Entry entry);
  Task<void> keep_hosted(std::string name, std::string uuid);
  Task<void> host_whenever_owned(std::string name, std::string uuid);
  Task<void> host_until_dead(std::string name, std::string uuid, std::shared_ptr<Tenure> tenure);
  Task<std::optional<wire::controller::ModelSummary>> shared_summary(std::string uuid);

  const Surroundings& world_;
  std::map<std::string, Entry> entries_;  ///< By name.
  async::Signal changed_;
  std::optional<Owners> owners_;  ///< If the store is shared.
  async::Runner runner_;
};

}  // namespace drover::controller
