#pragma once

#include <memory>

#include "async/loop.hpp"
#include "provider/provider.hpp"
#include "provider/site.hpp"

namespace drover::provider {

/// The real peer behind one provider in a test, and a way to its machines that is not the
/// provider's. It has room for three machines at once. Every member blocks.
class Ground {
 public:
  /// Ends the peer, with all its machines.
  virtual ~Ground() = default;

  /// Commands there run as the agent's user.
  virtual std::unique_ptr<remote::Communicator> reach(const Instance& instance) = 0;

  /// Whether a TCP connection from outside the model gets through to this port, on which something
  /// listens. It comes from `outside_address`.
  virtual bool lets_in(const Instance& instance, int port) = 0;
  virtual std::string outside_address() const = 0;

  /// Ends the instance behind the provider's back: for good, where the provider can tell.
  virtual void end(const Instance& instance) = 0;
};

/// For `local` and `plain`, whose peer is this host.
std::unique_ptr<Ground> make_hosted_ground(async::Loop& loop, fs::path model_folder, bool is_local);

// Each starts its peer, and puts what the provider needs into `site` and the environment. It may
// move this process into a network namespace with no way out. They need root.
std::unique_ptr<Ground> make_pool_ground(async::Loop& loop, Site& site);
std::unique_ptr<Ground> make_lxd_ground(async::Loop& loop, Site& site);
std::unique_ptr<Ground> make_ec2_ground(async::Loop& loop, Site& site);

}  // namespace drover::provider
