#pragma once

#include <functional>
#include <memory>

#include "api/channel.hpp"
#include "async/clock.hpp"
#include "base/random.hpp"
#include "provider/provider.hpp"
#include "store/store.hpp"

namespace drover::controller {

/// All that a controller touches of the world, so that the simulator can stand in for it.
struct Surroundings {
  async::Clock& clock;
  Random& random;
  store::Store& store;

  std::string provider_name;
  std::function<std::unique_ptr<provider::Provider>(const std::string& model_uuid)> open_provider;

  /// Removes every machine of every model, for `kill-controller`.
  std::function<Task<void>()> destroy_machines;

  std::string address;  ///< Where it listens.
  std::string ca_certificate;
  std::string user_secret;
  fs::path log_folder;  ///< For the models' logs. If empty, none are kept.
  int pid = 0;
};

/// Loads the models, calls `on_ready`, and serves. It returns only after a user's `Kill`, once the
/// machines are gone; removing the state is left to the caller.
Task<void> run_controller(Surroundings surroundings, api::Listener& listener,
                          std::function<void()> on_ready);

/// Throws `refused` if any model in the store has a protected application. For when no controller
/// runs.
Task<void> check_nothing_protected(store::Store& store);

}  // namespace drover::controller
