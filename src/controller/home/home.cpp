#include "controller/home/home.hpp"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "base/codec.hpp"
#include "base/digest.hpp"
#include "base/locking.hpp"
#include "base/random.hpp"
#include "controller/home/invitation.hpp"
#include "controller/home/layout.hpp"
#include "store/etcd/url.hpp"

namespace drover::controller {
namespace {

/// The peers come first, so that an attempt that was cut short can be told.
void take_keys_from(const Invitation& invitation, const Home& home) {
  const auto keep = [&](const fs::path& file, const std::string& content) {
    if (content.empty()) return;
    replace_file(file, content);
    give_to_owner_of(home.root(), file);
  };
  keep(peers_file_in(home.root()), encode(invitation.controllers));
  keep(credentials_file_in(home.root()),
       encode(SavedCredentials{.ca_certificate = invitation.ca_certificate,
                               .ca_private_key = invitation.ca_private_key,
                               .user_secret = invitation.user_secret}));
  keep(secrets_key_file_in(home.root()), invitation.secrets_key);
  keep(mark_file_in(home.root()), invitation.mark);
  const store::Location store = home.store_location_for(invitation);
  keep(store.ca_file, invitation.store_ca);
  keep(store.certificate_file, invitation.store_certificate);
  keep(store.key_file, invitation.store_key);
  keep(home.current_model_file(), invitation.current_model);
}

/// Refuses folders that hold somebody else's files, since `erase` would remove them.
void claim_home(const Home& home) {
  const fs::path& root = home.root();
  if (fs::exists(restore_mark_in(root))) {
    throw Error(ErrorKind::refused, "the restore into {} has not finished", root.string())
        .with_hint("run `drover restore` again");
  }
  if (fs::exists(lock_file_in(root))) return;
  for (const fs::path& folder : {state_folder_in(root), home.machines_folder()}) {
    if (!fs::exists(folder) || fs::is_empty(folder)) continue;
    throw Error(ErrorKind::refused, "{} holds files that are not drover's", folder.string())
        .with_hint("set DROVER_HOME to a folder of its own");
  }
  make_state_folder(root);
}

void check_store_kept(const SavedSettings& saved, const HomeSettings& wanted) {
  const auto prefix_of = [](const store::Location& location) {
    return location.is_etcd() ? store::read_etcd_url(location).prefix : "";
  };
  if (prefix_of(wanted.store) != prefix_of(saved.store)) {
    throw Error(ErrorKind::refused, "this home's controller has the store {}",
                saved.store.is_etcd() ? saved.store.url : "sqlite")
        .with_hint("for another, use another DROVER_HOME, or `drover kill-controller` first");
  }
}

/// Machines and agents were made for these settings, and would be lost with others.
void check_settings_kept(const SavedSettings& saved, const HomeSettings& wanted) {
  if (wanted.provider == saved.provider && wanted.provider_options != saved.provider_options) {
    throw Error(ErrorKind::refused, "this home's controller has the provider options {}",
                encode(saved.provider_options))
        .with_hint("for others, use another DROVER_HOME, or `drover kill-controller` first");
  }
  const std::string any_port = saved.listen.substr(0, saved.listen.rfind(':')) + ":0";
  const std::set<std::string> same_address{saved.listen, any_port, HomeSettings().listen};
  if (wanted.provider == saved.provider && same_address.contains(wanted.listen)) return;
  throw Error(ErrorKind::refused, "this home's controller has the provider '{}' and listens on {}",
              saved.provider, saved.listen)
      .with_hint("for other settings, use another DROVER_HOME, or `drover kill-controller` first");
}

}  // namespace

Home::Home(fs::path root) : root_(fs::weakly_canonical(fs::absolute(root))) {
  if (!root_.has_filename()) root_ = root_.parent_path();
}

Home Home::from_environment() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (const fs::path chosen = variable("DROVER_HOME"); !chosen.empty()) return Home(chosen);
  // The XDG specification says to pass over a relative path.
  if (const fs::path state = variable("XDG_STATE_HOME"); state.is_absolute()) {
    return Home(state / "drover");
  }
  if (const fs::path user = variable("HOME"); !user.empty()) {
    return Home(user / ".local/state/drover");
  }
  throw Error(ErrorKind::invalid, "neither DROVER_HOME nor HOME is set")
      .with_hint("set DROVER_HOME to the folder for drover's state");
}

std::optional<HomeSettings> Home::settings() const {
  const auto saved = load_settings(root_);
  if (!saved) return std::nullopt;
  return HomeSettings{.provider = saved->provider,
                      .listen = saved->listen,
                      .provider_options = saved->provider_options,
                      .store = saved->store,
                      .has_joined = saved->has_joined,
                      .machines_home = saved->machines_home};
}

void Home::initialise(const HomeSettings& settings, const Invitation* invitation) const {
  make_private_folder(root_);
  // Two bootstraps at once must end up with the same CA.
  const Descriptor turn = lock_exclusively(open_file(root_, O_RDONLY | O_DIRECTORY), root_);
  claim_home(*this);

  auto saved = load_settings(root_);
  if (saved && saved->has_listened) {
    check_store_kept(*saved, settings);
    check_settings_kept(*saved, settings);
    if (std::exchange(saved->store, settings.store) != settings.store) save_settings(root_, *saved);
    return;
  }

  // A controller that is to stand alone must not have the keys of those that it did not join.
  if (fs::exists(peers_file_in(root_))) clear_state_folder(root_);
  if (invitation != nullptr) take_keys_from(*invitation, *this);
  const fs::path credentials = credentials_file_in(root_);
  if (!fs::exists(credentials)) {
    const api::Identity authority = api::make_authority();
    replace_file(credentials, encode(SavedCredentials{.ca_certificate = authority.certificate,
                                                      .ca_private_key = authority.private_key,
                                                      .user_secret = SecureRandom().token()}));
    give_to_owner_of(root_, credentials);
  }
  save_settings(root_, {.provider = settings.provider,
                        .listen = settings.listen,
                        .provider_options = settings.provider_options,
                        .store = settings.store,
                        .has_joined = settings.has_joined,
                        .machines_home = settings.machines_home});
}

std::optional<Access> Home::access() const {
  const auto saved = load_settings(root_);
  if (!saved || !saved->has_listened) return std::nullopt;
  const SavedCredentials credentials = load_credentials(root_);
  return Access{.address = saved->listen,
                .ca_certificate = credentials.ca_certificate,
                .secret = credentials.user_secret};
}

bool Home::has_joined() const {
  const std::optional<HomeSettings> own = settings();
  return own && own->has_joined;
}

Home Home::machines_home() const {
  const std::optional<HomeSettings> own = settings();
  return own && !own->machines_home.empty() ? Home(own->machines_home) : *this;
}

Invitation Home::invitation() const {
  const auto content_of = [](const fs::path& file) { return file.empty() ? "" : read_file(file); };
  const HomeSettings own = settings().value();
  const SavedCredentials credentials = load_credentials(root_);
  return {.provider = own.provider,
          .provider_options = own.provider_options,
          .store_url = own.store.url,
          .store_ca = content_of(own.store.ca_file),
          .store_certificate = content_of(own.store.certificate_file),
          .store_key = content_of(own.store.key_file),
          .ca_certificate = credentials.ca_certificate,
          .ca_private_key = credentials.ca_private_key,
          .user_secret = credentials.user_secret,
          .secrets_key = secrets_key(),
          .mark = mark(),
          .controllers = controller_addresses(),
          .current_model = fs::exists(current_model_file()) ? read_file(current_model_file()) : ""};
}

store::Location Home::store_location_for(const Invitation& invitation) const {
  const auto file_for = [this](const std::string& content, const char* name) {
    return content.empty() ? "" : (state_folder_in(root_) / name).string();
  };
  return {.url = invitation.store_url,
          .ca_file = file_for(invitation.store_ca, "store-ca.pem"),
          .certificate_file = file_for(invitation.store_certificate, "store-cert.pem"),
          .key_file = file_for(invitation.store_key, "store-key.pem")};
}

std::vector<std::string> Home::controller_addresses() const {
  std::vector<std::string> addresses = load_peers(root_);
  addresses.insert(addresses.begin(), settings().value().listen);
  return addresses;
}

store::Location Home::store_location() const {
  const std::optional<HomeSettings> own = settings();
  return own && own->store.is_etcd() ? own->store : store::Location{.url = store_file()};
}

fs::path Home::controller_log() const {
  return root_ / "controller.log";
}

fs::path Home::current_model_file() const {
  return root_ / "current-model";
}

fs::path Home::store_file() const {
  return state_folder_in(root_) / "store.db";
}

fs::path Home::model_logs_folder() const {
  return state_folder_in(root_) / "logs";
}

fs::path Home::machines_folder() const {
  return root_ / "machines";
}

fs::path Home::web_file() const {
  return state_folder_in(root_) / "web.json";
}

std::string Home::secrets_key() const {
  const fs::path file = secrets_key_file_in(root_);
  if (fs::exists(file)) return read_file(file);
  if (fs::exists(store_file()) || (store_location().is_etcd() && access())) {
    throw Error(ErrorKind::not_found, "{}, the key to the store's secrets, is missing",
                file.string())
        .with_hint(
            "put it back from a backup; or, to give up the content of every secret, write another: "
            "`openssl rand -hex 32 >{}`",
            file.string());
  }
  replace_file(file, to_hex(SecureRandom().bytes(32)));
  give_to_owner_of(root_, file);
  return read_file(file);
}

std::string Home::mark() const {
  const fs::path file = mark_file_in(root_);
  if (!fs::exists(file)) replace_file(file, SecureRandom().token(), 0644);
  return read_file(file);
}

api::Identity Home::authority() const {
  const SavedCredentials credentials = load_credentials(root_);
  return {.certificate = credentials.ca_certificate, .private_key = credentials.ca_private_key};
}

void Home::record_listening(const std::string& address) const {
  SavedSettings saved = load_settings(root_).value();
  saved.listen = address;
  saved.has_listened = true;
  save_settings(root_, saved);
}

void Home::record_peers(const std::vector<std::string>& addresses) const {
  constexpr std::size_t most_kept = 16;
  const std::vector<std::string> before = load_peers(root_);
  std::vector<std::string> peers = addresses;
  for (const std::string& address : before) {
    if (peers.size() < most_kept && std::ranges::count(peers, address) == 0) {
      peers.push_back(address);
    }
  }
  if (peers != before) replace_file(peers_file_in(root_), encode(peers), 0644);
}

void Home::erase() const {
  fs::remove(controller_log());
  fs::remove(current_model_file());
  erase_state();
}

void Home::erase_state() const {
  const fs::path lock = lock_file_in(root_);
  if (!fs::exists(lock)) return;
  // In this order, what an interrupted removal leaves is a home that can be erased or used again.
  remove_tree(machines_folder());
  for (const char* suffix : {"-wal", "-shm", ""}) fs::remove(store_file().string() + suffix);
  fs::remove(settings_file_in(root_));
  for (const fs::directory_entry& entry : fs::directory_iterator(state_folder_in(root_))) {
    if (entry.path() != lock) remove_tree(entry.path());
  }
  remove_tree(state_folder_in(root_));
}

}  // namespace drover::controller
