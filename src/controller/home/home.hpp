#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "api/certificates.hpp"
#include "base/files.hpp"
#include "store/location.hpp"

namespace drover::controller {

/// What is chosen at bootstrap.
struct HomeSettings {
  std::string provider;
  std::string listen = "127.0.0.1:0";  ///< Port 0 is replaced by a free one at the first start.
  std::map<std::string, std::string> provider_options;
  store::Location store;  ///< With no URL, it is the home's own SQLite file.
  bool has_joined = false;
  std::string machines_home = {};  ///< Where the machines are, if that is another home.
};

/// How a client reaches the controller.
struct Access {
  std::string address;
  std::string ca_certificate;
  std::string secret;
};

class HomeLock;
struct Invitation;

/// The folder with all of a user's state. The user makes it; a controller that runs as root
/// leaves readable whatever the user's later commands need.
class Home {
 public:
  explicit Home(fs::path root);

  /// $DROVER_HOME, or the XDG state folder's `drover`.
  static Home from_environment();

  const fs::path& root() const { return root_; }

  /// None before the first bootstrap.
  std::optional<HomeSettings> settings() const;

  /// Makes the CA and the user's secret, unless they are there, and records the settings. Once a
  /// controller has listened, another provider, address or store is `refused`; but the
  /// members of etcd and the files for its TLS may change.
  /// A new home that joins takes its keys from the invitation.
  void initialise(const HomeSettings& settings, const Invitation* invitation = nullptr) const;

  /// None unless a controller has listened from this home at some time.
  std::optional<Access> access() const;

  bool has_joined() const;

  /// The home that has the folders of the machines and the models' logs. It is another only for a
  /// controller that has joined, and whose provider's machines are on this host.
  Home machines_home() const;

  /// For a controller on etcd. It leaves `machines_home` to the caller, who knows the provider.
  Invitation invitation() const;

  /// With the files for TLS where `initialise` puts them.
  store::Location store_location_for(const Invitation& invitation) const;

  /// Where the controllers that share this one's store listen when they run, this one first.
  std::vector<std::string> controller_addresses() const;

  store::Location store_location() const;

  /// The process that holds this home, if one does.
  std::optional<int> controller_pid() const;

  /// Where a controller in the background writes its own log.
  fs::path controller_log() const;

  /// Where the CLI keeps the name of the current model.
  fs::path current_model_file() const;

  /// Removes what drover put here, and nothing else.
  void erase() const;

  // For a restore. From its beginning until it is finished, no controller can be made here.

  /// Throws `refused` unless the home has no controller, and nothing that is not drover's.
  void check_restorable() const;

  /// Clears away what a restore that was cut short has left of a controller.
  std::unique_ptr<HomeLock> begin_restore() const;
  void put_back(const fs::path& path_in_home, const std::string& content) const;
  void finish_restore(const HomeSettings& settings) const;

  // The rest is for the controller itself.

  fs::path store_file() const;
  fs::path model_logs_folder() const;
  fs::path machines_folder() const;
  fs::path web_file() const;
  api::Identity authority() const;

  /// It is made when it is first asked for.
  std::string secrets_key() const;

  /// Tells the homes that share a store from all others. It is made when it is first asked for.
  std::string mark() const;

  /// Keeps the address, so that agents find every later controller there too.
  void record_listening(const std::string& address) const;

  /// Keeps them for `controller_addresses`, ahead of those that were heard of before.
  void record_peers(const std::vector<std::string>& addresses) const;

  /// Undoes `initialise`, but keeps the controller's log.
  void erase_state() const;

 private:
  fs::path root_;
};

/// Holds a home for this process, until it goes or the process ends in any way.
class HomeLock {
 public:
  /// Throws `already_exists` if another controller holds the home.
  explicit HomeLock(const Home& home);
  HomeLock(const HomeLock&) = delete;
  HomeLock& operator=(const HomeLock&) = delete;
  ~HomeLock();

 private:
  fs::path root_;
  Descriptor file_;
};

}  // namespace drover::controller
