// What a home holds:
//
//     controller.log    current-model
//     controller/       drover.lock, settings.json, credentials.json, store.db, web.json, logs/;
//                       secrets.key; with etcd, mark, peers.json and store-*.pem in place of
//                       store.db
//     machines/         a folder for each model, kept by the provider
//     pool/             the enrolled hosts, which outlast the controller; with etcd, they are there

#include "controller/home.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/codec.hpp"
#include "base/digest.hpp"
#include "base/random.hpp"
#include "controller/invitation.hpp"
#include "store/etcd/url.hpp"

namespace drover::controller {
namespace {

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

fs::path state_folder_in(const fs::path& root) {
  return root / "controller";
}

/// Made first and removed last, so it also marks the folders beside and around it as drover's.
fs::path lock_file_in(const fs::path& root) {
  return state_folder_in(root) / "drover.lock";
}

fs::path settings_file_in(const fs::path& root) {
  return state_folder_in(root) / "settings.json";
}

fs::path credentials_file_in(const fs::path& root) {
  return state_folder_in(root) / "credentials.json";
}

fs::path secrets_key_file_in(const fs::path& root) {
  return state_folder_in(root) / "secrets.key";
}

fs::path mark_file_in(const fs::path& root) {
  return state_folder_in(root) / "mark";
}

fs::path peers_file_in(const fs::path& root) {
  return state_folder_in(root) / "peers.json";
}

fs::path restore_mark_in(const fs::path& root) {
  return state_folder_in(root) / "restoring";
}

/// A process loses its lock when it closes any descriptor of the file, so it must not open again
/// one that it holds.
std::set<fs::path>& homes_held_here() {
  static std::set<fs::path> homes;
  return homes;
}

struct flock lock_on_whole_file() {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET};
}

template <typename Saved>
std::optional<Saved> load_saved(const fs::path& file) {
  try {
    return decode<Saved>(read_file(file));
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::not_found) return std::nullopt;
    if (error.kind() != ErrorKind::invalid) throw;
    throw Error(ErrorKind::invalid, "{} is damaged: {}", file.string(), error.message());
  }
}

/// Readable whoever wrote it. The folder keeps others out.
void save_settings(const fs::path& root, const SavedSettings& settings) {
  replace_file(settings_file_in(root), encode(settings), 0644);
}

SavedCredentials load_credentials(const fs::path& root) {
  const fs::path file = credentials_file_in(root);
  if (auto credentials = load_saved<SavedCredentials>(file)) return std::move(*credentials);
  throw Error(ErrorKind::not_found, "{} is missing", file.string())
      .with_hint("restore it from a backup, or start afresh with `drover kill-controller`");
}

/// What root makes in a user's home becomes the user's.
void give_to_owner_of(const fs::path& root, const fs::path& path) {
  struct stat home{};
  if (geteuid() != 0) return;
  if (stat(root.c_str(), &home) != 0 || lchown(path.c_str(), home.st_uid, home.st_gid) != 0) {
    throw errno_error("hand over " + path.string());
  }
}

void make_state_folder(const fs::path& root) {
  make_private_folder(state_folder_in(root));
  give_to_owner_of(root, state_folder_in(root));
  write_file(lock_file_in(root), "", 0600);
  give_to_owner_of(root, lock_file_in(root));
}

std::vector<fs::path> paths_in(const fs::path& folder) {
  if (!fs::exists(folder)) return {};
  return {fs::directory_iterator(folder), {}};
}

/// Leaves the lock, and the mark of a restore.
void clear_state_folder(const fs::path& root) {
  for (const fs::path& path : paths_in(state_folder_in(root))) {
    if (path != lock_file_in(root) && path != restore_mark_in(root)) remove_tree(path);
  }
}

/// They are only a hint, so a damaged file stops no command.
std::vector<std::string> load_peers(const fs::path& root) {
  try {
    return decode<std::vector<std::string>>(read_file(peers_file_in(root)));
  } catch (const Error&) {
    return {};
  }
}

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

/// A model's is named by its UUID, and the local provider's trial has one of its own.
bool is_providers_folder(const fs::path& path) {
  const std::string name = path.filename();
  constexpr std::size_t length_of_uuid = 36;
  return name.starts_with("trial-") ||
         (name.size() == length_of_uuid &&
          name.find_first_not_of("0123456789abcdef-") == std::string::npos);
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
  const auto saved = load_saved<SavedSettings>(settings_file_in(root_));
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
  const Descriptor turn = open_file(root_, O_RDONLY | O_DIRECTORY);
  if (flock(turn.get(), LOCK_EX) != 0) throw errno_error("lock " + root_.string());
  claim_home(*this);

  auto saved = load_saved<SavedSettings>(settings_file_in(root_));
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
  const auto saved = load_saved<SavedSettings>(settings_file_in(root_));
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

std::optional<int> Home::controller_pid() const {
  if (homes_held_here().contains(root_)) return getpid();
  const Descriptor file(open(lock_file_in(root_).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return std::nullopt;
  struct flock holder = lock_on_whole_file();
  if (!file || fcntl(file.get(), F_GETLK, &holder) != 0) {
    throw errno_error("read " + lock_file_in(root_).string());
  }
  if (holder.l_type == F_UNLCK) return std::nullopt;
  return holder.l_pid;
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
  SavedSettings saved = load_saved<SavedSettings>(settings_file_in(root_)).value();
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

void Home::check_restorable() const {
  const auto is_lock = [&](const fs::path& path) { return path == lock_file_in(root_); };
  if (!fs::exists(restore_mark_in(root_)) &&
      !std::ranges::all_of(paths_in(state_folder_in(root_)), is_lock)) {
    throw Error(ErrorKind::refused, "{} has a controller already", root_.string())
        .with_hint(
            "a restore overwrites nothing: use another DROVER_HOME, or stop this controller and "
            "move {} away",
            state_folder_in(root_).string());
  }
  if (!std::ranges::all_of(paths_in(machines_folder()), is_providers_folder)) {
    throw Error(ErrorKind::refused, "{} holds files that are not drover's",
                machines_folder().string())
        .with_hint("set DROVER_HOME to a folder of its own");
  }
}

std::unique_ptr<HomeLock> Home::begin_restore() const {
  make_private_folder(root_);
  const Descriptor turn = open_file(root_, O_RDONLY | O_DIRECTORY);
  if (flock(turn.get(), LOCK_EX) != 0) throw errno_error("lock " + root_.string());
  check_restorable();
  make_state_folder(root_);
  auto lock = std::make_unique<HomeLock>(*this);
  write_file(restore_mark_in(root_), "");
  sync_path(state_folder_in(root_));
  clear_state_folder(root_);
  return lock;
}

void Home::put_back(const fs::path& path_in_home, const std::string& content) const {
  replace_file(root_ / path_in_home, content);
  give_to_owner_of(root_, root_ / path_in_home);
}

void Home::finish_restore(const HomeSettings& settings) const {
  save_settings(root_, {.provider = settings.provider,
                        .listen = settings.listen,
                        .has_listened = true,
                        .provider_options = settings.provider_options,
                        .store = settings.store});
  fs::remove(restore_mark_in(root_));
  sync_path(state_folder_in(root_));
  sync_path(root_);
}

HomeLock::HomeLock(const Home& home) : root_(home.root()) {
  if (!homes_held_here().contains(root_)) {
    file_ = open_file(lock_file_in(root_), O_RDWR);
    const struct flock lock = lock_on_whole_file();
    if (fcntl(file_.get(), F_SETLK, &lock) == 0) {
      homes_held_here().insert(root_);
      return;
    }
    if (errno != EAGAIN && errno != EACCES) throw errno_error("lock " + root_.string());
  }
  throw Error(ErrorKind::already_exists, "a controller is running from {} already", root_.string())
      .with_hint("`drover show-controller` describes it");
}

HomeLock::~HomeLock() {
  homes_held_here().erase(root_);
}

}  // namespace drover::controller
