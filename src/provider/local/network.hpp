#pragma once

// A machine's network, as its keeper makes it:
//
//     host ── slirp4netns ── tap0 ┐
//                                 ├ the machine
//     the model's bridge ─── eth0 ┘
//
// The bridge is in a network namespace where the model's keepers live. So it needs no name and no
// mount, and goes with the last of them.

#include "provider/hosted/keeper.hpp"

namespace drover::provider {

class MachineNetwork {
 public:
  /// Moves the keeper to the model's bridge, where it appears, and wires a new namespace to that.
  explicit MachineNetwork(Keeper& keeper);

  /// The machine's network namespace.
  int inside() const { return inside_.get(); }

  /// Starts the way out, and returns its process once the machine's open ports answer.
  pid_t start_slirp() const;

 private:
  void join_bridge() const;
  void wire_machine();

  const MachineFolder& machine_;
  Descriptor host_;
  Descriptor inside_;
};

}  // namespace drover::provider
