#pragma once

#include <memory>
#include <string>
#include <vector>

#include "provider/firewall.hpp"
#include "remote/communicator.hpp"
#include "wire/agent_config.hpp"
#include "wire/constraints.hpp"
#include "wire/entities.hpp"

namespace drover::provider {

/// Marks an instance as one machine's, from the first moment that it exists.
struct Tag {
  std::string machine;

  /// Random for each machine record, so that a number given out twice by a rewound store shows.
  std::string nonce;

  bool operator==(const Tag&) const = default;
};

/// What a machine asks of its instance.
struct Demand {
  wire::Constraints constraints;

  /// A host or a group of a pool. Empty for any.
  std::string placement;
};

struct Instance {
  std::string id;
  Tag tag;
  wire::Addresses addresses;
};

/// One model's machines somewhere. Calls for different instances may run side by side, and the
/// controller may be killed at any point in any of them.
class Provider {
 public:
  virtual ~Provider() = default;

  /// Where controllers share a store, this comes first: it learns what the model's last owner knew.
  virtual Task<void> catch_up() { co_return; }

  /// Runs for as long as the controller serves the model, beside all other calls but `destroy`.
  virtual Task<void> run() { return async::forever(); }

  virtual Guard guard() const = 0;

  /// What its user should know of it, for status. Empty if nothing.
  virtual std::string caveat() const = 0;

  /// Throws `refused`, saying why, if it has no machines that meet these.
  virtual void check_constraints(const wire::Constraints& constraints) const = 0;

  /// None unless the instance is a host that was enrolled from an Ansible inventory.
  virtual std::optional<wire::HostInventory> inventory_of(const std::string& /*instance*/) const {
    return std::nullopt;
  }

  /// True only if it is sure that nothing runs there. In doubt it says no, or throws.
  virtual Task<bool> has_ended(std::string instance) = 0;

  /// Brings back an instance, with its files and its agent, if it should run and does not: after
  /// a reboot of the host, say. One that runs is left alone.
  virtual Task<void> revive(std::string instance) = 0;

  /// Asked again with the same tag, it finishes and gives the same instance.
  virtual Task<Instance> start_instance(Tag tag, Demand demand) = 0;

  /// Ends it and removes all that it had, or gives a pool's host back. One that is gone already is
  /// no error.
  virtual Task<void> stop_instance(std::string instance) = 0;

  /// Only this model's, half-made ones included.
  virtual Task<std::vector<Instance>> instances() = 0;

  /// Installs the agent through the instance's communicator, and starts it so that it is kept
  /// running. Repeatable: an agent that is there is restarted with the new config. The caller's
  /// `config.controller` is where the controller listens; this puts in an address that works from
  /// the instance, and sets `owns_system`.
  virtual Task<void> install_agent(std::string instance, wire::AgentConfig config) = 0;

  /// Makes the instance's real rules these, whatever they were. Throws `not_found` for an unknown
  /// instance.
  virtual Task<void> set_firewall(std::string instance, Firewall firewall) = 0;

  /// Stops every instance, and removes whatever else the model had here. Repeatable.
  virtual Task<void> destroy() = 0;
};

}  // namespace drover::provider
