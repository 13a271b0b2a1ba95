#include "provider/ec2/model_folder.hpp"

#include "async/child_process.hpp"
#include "provider/ec2/ownership.hpp"

namespace drover::provider::ec2 {
namespace {

template <typename Record>
std::optional<Record> load_record(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  const std::string text = read_file(file);
  try {
    return decode<Record>(text);
  } catch (const Error& error) {
    throw Error(ErrorKind::invalid, "{} is damaged ({}): restore it, or delete it", file.string(),
                error.message());
  }
}

/// ssh splits an option's value at spaces, and expands what follows a percent sign.
std::string path_option(std::string_view name, const fs::path& path) {
  std::string quoted;
  for (const char each : path.string()) {
    if (each == '%') quoted += '%';
    if (each == '"' || each == '\\') quoted += '\\';
    quoted += each;
  }
  return fmt::format("{}=\"{}\"", name, quoted);
}

}  // namespace

std::optional<ModelPlace> ModelFolder::place() const {
  return load_record<ModelPlace>(place_file());
}

void ModelFolder::save(const ModelPlace& place) const {
  make_private_folder(path_ / "launches");
  make_private_folder(path_ / "host-keys");
  replace_file(place_file(), encode(place));
  sync_path(path_.parent_path());
}

fs::path ModelFolder::launch_file(const Tag& tag) const {
  // The tag may have been read from EC2, where anyone can write anything.
  const std::string name = short_name(tag);
  return path_ / "launches" / ((is_plain_name(name) ? name : "unknown") + ".json");
}

std::optional<Launch> ModelFolder::launch_for(const Tag& tag) const {
  return load_record<Launch>(launch_file(tag));
}

std::optional<Launch> ModelFolder::launch_of(const std::string& instance) const {
  for (const Launch& launch : launches()) {
    if (launch.instance == instance) return launch;
  }
  return std::nullopt;
}

std::vector<Launch> ModelFolder::launches() const {
  std::vector<Launch> all;
  if (!fs::exists(path_ / "launches")) return all;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_ / "launches")) {
    if (entry.path().extension() != ".json") continue;
    if (const auto launch = load_record<Launch>(entry.path())) all.push_back(*launch);
  }
  return all;
}

void ModelFolder::save(const Launch& launch) const {
  replace_file(launch_file({launch.machine, launch.nonce}), encode(launch));
}

void ModelFolder::note_address(const Tag& tag, const std::string& instance,
                               const std::string& address) const {
  std::optional<Launch> launch = launch_for(tag);
  if (!launch || launch->instance != instance || launch->address == address) return;
  launch->address = address;
  save(*launch);
}

Task<std::string> ModelFolder::public_key() const {
  const fs::path pair = path_ / "ssh";
  if (!fs::exists(pair)) {
    const fs::path draft = path_ / "ssh.new";
    remove_tree(draft);
    make_private_folder(draft);
    co_await async::run_checked({.argv = {"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C",
                                          "drover", "-f", draft / "key"}});
    for (const fs::path& made : {draft / "key", draft / "key.pub", draft}) sync_path(made);
    fs::rename(draft, pair);
    sync_path(path_);
  }
  co_return trim(read_file(pair / "key.pub"));
}

remote::SshTarget ModelFolder::ssh_target(const Settings& settings, const std::string& instance,
                                          const std::string& address) const {
  remote::SshTarget target{.address = address, .user = settings.user, .timeout_seconds = 30};
  if (!settings.ssh_config.empty()) target.arguments = {"-F", settings.ssh_config};
  const std::vector<std::string> options{path_option("IdentityFile", path_ / "ssh/key"),
                                         "IdentitiesOnly=yes",
                                         "ForwardAgent=no",
                                         path_option("UserKnownHostsFile", host_key_file(instance)),
                                         "GlobalKnownHostsFile=/dev/null",
                                         "HostKeyAlias=" + instance,
                                         "StrictHostKeyChecking=accept-new",
                                         "CheckHostIP=no",
                                         "UpdateHostKeys=no",
                                         "LogLevel=error"};
  for (const std::string& option : options) {
    target.arguments.insert(target.arguments.end(), {"-o", option});
  }
  return target;
}

void ModelFolder::forget(const Tag& tag) const {
  fs::remove(launch_file(tag));
}

}  // namespace drover::provider::ec2
