#pragma once

#include <functional>
#include <memory>

#include "async/clock.hpp"
#include "async/descriptors.hpp"
#include "base/files.hpp"
#include "base/random.hpp"
#include "provider/provider.hpp"
#include "store/store.hpp"

namespace drover::controller {

using OpenProvider =
    std::function<std::unique_ptr<provider::Provider>(const std::string& model_uuid)>;

/// All that a controller touches of the world, so that the simulator can stand in for it.
struct Surroundings {
  async::Clock& clock;
  Random& random;
  store::Store& store;

  std::string provider_name;
  OpenProvider open_provider;

  /// Removes every machine of every model, for `kill-controller`.
  std::function<Task<void>()> destroy_machines;

  std::string address;  ///< Where it listens.
  std::string ca_certificate;
  std::string user_secret;
  std::string secrets_key;  ///< Seals the models' secrets. It is not in the store.
  fs::path log_folder;      ///< For the models' logs. If empty, none are kept.
  int pid = 0;

  fs::path dashboard_folder;  ///< The page's files.
  fs::path web_file;          ///< Keeps the web server's port and key while it is open.

  fs::path home{};           ///< For what a backup takes beside the store.
  fs::path agents_folder{};  ///< Has PROCESSOR/drover-agent. If empty, no agent is upgraded.

  /// A reader of events that is further behind starts again from the present state.
  std::size_t most_unread_events = 4096;

  /// Connections that have not logged in. All of a large model's agents may come at once.
  std::size_t most_strangers = 8192;

  /// Whether other controllers may use the store too. Each model then needs an owner with a lease.
  bool shares_store = false;

  /// If given, is told the addresses of those others whenever they change.
  std::function<void(const std::vector<std::string>&)> keep_peers = {};

  /// Runs work that would hold up the loop.
  std::function<Task<void>(std::function<void()>)> run_blocking = async::off_loop;
};

}  // namespace drover::controller
