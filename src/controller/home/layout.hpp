#pragma once

// What a home holds:
//
//     controller.log    current-model
//     controller/       drover.lock, settings.json, credentials.json, store.db, web.json, logs/;
//                       secrets.key; with etcd, mark, peers.json and store-*.pem in place of
//                       store.db
//     machines/         a folder for each model, kept by the provider
//     pool/             the enrolled hosts, which outlast the controller; with etcd, they are there

#include "base/codec.hpp"
#include "base/files.hpp"
#include "store/location.hpp"

namespace drover::controller {

struct SavedSettings {
  std::string provider;
  std::string listen;
  bool has_listened = false;
  std::map<std::string, std::string> provider_options;
  store::Location store;
  bool has_joined = false;
  std::string machines_home = {};
};
DROVER_FIELDS(SavedSettings, provider, listen, has_listened, provider_options, store, has_joined,
              machines_home)

struct SavedCredentials {
  std::string ca_certificate;
  std::string ca_private_key;
  std::string user_secret;
};
DROVER_FIELDS(SavedCredentials, ca_certificate, ca_private_key, user_secret)

fs::path state_folder_in(const fs::path& root);

/// Made first and removed last, so it also marks the folders beside and around it as drover's.
fs::path lock_file_in(const fs::path& root);

fs::path settings_file_in(const fs::path& root);
fs::path credentials_file_in(const fs::path& root);
fs::path secrets_key_file_in(const fs::path& root);
fs::path mark_file_in(const fs::path& root);
fs::path peers_file_in(const fs::path& root);
fs::path restore_mark_in(const fs::path& root);
std::optional<SavedSettings> load_settings(const fs::path& root);

/// Readable whoever wrote it. The folder keeps others out.
void save_settings(const fs::path& root, const SavedSettings& settings);

SavedCredentials load_credentials(const fs::path& root);

/// What root makes in a user's home becomes the user's.
void give_to_owner_of(const fs::path& root, const fs::path& path);

void make_state_folder(const fs::path& root);
std::vector<fs::path> paths_in(const fs::path& folder);

/// Leaves the lock, and the mark of a restore.
void clear_state_folder(const fs::path& root);

/// They are only a hint, so a damaged file stops no command.
std::vector<std::string> load_peers(const fs::path& root);

}  // namespace drover::controller
