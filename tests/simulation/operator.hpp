#pragma once

#include "agent/link/link.hpp"
#include "simulation/world.hpp"
#include "wire/client_facade.hpp"

namespace drover::simulation {

/// The model's user. It has `db`, whose units are peers; `web`, which requires it; and `logs`, a
/// subordinate of `web`.
class Operator {
 public:
  explicit Operator(World& world);

  /// Adds the model, and stays connected for as long as `script` runs.
  Task<void> run(Task<void> script);

  /// Deploys and relates all three.
  Task<void> deploy_all();

  /// Makes one request at random. The model may well refuse it.
  Task<void> meddle();

  /// Waits as `drover wait` does, and does what it advises when it gives up.
  Task<void> settle();

  Task<wire::ModelStatus> status() { return link_.call(wire::client::status, {}); }
  Task<void> remove_all() { co_await link_.call(wire::client::remove_all, {}); }

 private:
  Task<void> deploy(std::string application);
  Task<void> relate_at_random(bool remove);
  Task<void> remove_a_unit_or_machine();
  Task<void> make_request();
  Task<void> mend();
  bool forces();

  World& world_;
  test::SeededRandom& random_;
  agent::Link link_;
};

}  // namespace drover::simulation
