#pragma once

// What the controller's host keeps of one model:
//
//     place.json             where its instances are
//     ssh/key, ssh/key.pub   what logs in to them
//     launches/NAME.json     one for each machine
//     host-keys/INSTANCE     a known_hosts file for each instance

#include "provider/ec2/settings.hpp"
#include "provider/provider.hpp"
#include "remote/ssh.hpp"

namespace drover::provider::ec2 {

struct ModelPlace {
  std::string region;
  std::string vpc;
  std::string zone;
};
DROVER_FIELDS(ModelPlace, region, vpc, zone)

/// Saved before EC2 is asked for an instance, so that asking again gives the same one.
struct Launch {
  std::string machine;
  std::string nonce;
  std::string client_token;
  Timestamp time = 0;    ///< When EC2 may last have launched one with that token.
  std::string instance;  ///< Empty until EC2 has answered.
  std::string address;   ///< Where SSH last went.
};
DROVER_FIELDS(Launch, machine, nonce, client_token, time, instance, address)

class ModelFolder {
 public:
  explicit ModelFolder(fs::path path) : path_(std::move(path)) {}

  fs::path place_file() const { return path_ / "place.json"; }
  std::optional<ModelPlace> place() const;

  /// Makes the folder, by which the model is found when all are destroyed.
  void save(const ModelPlace& place) const;

  std::optional<Launch> launch_for(const Tag& tag) const;
  std::optional<Launch> launch_of(const std::string& instance) const;
  std::vector<Launch> launches() const;
  void save(const Launch& launch) const;
  void note_address(const Tag& tag, const std::string& instance, const std::string& address) const;

  /// Makes the pair if there is none. One call at a time.
  Task<std::string> public_key() const;

  fs::path host_key_file(const std::string& instance) const {
    return path_ / "host-keys" / instance;
  }

  /// The first host key that the instance shows is kept under its id, and no other is accepted
  /// later. Addresses play no part, since EC2 hands them on from one instance to the next.
  remote::SshTarget ssh_target(const Settings& settings, const std::string& instance,
                               const std::string& address) const;

  void forget(const Tag& tag) const;
  void remove() const { remove_tree(path_); }

 private:
  fs::path launch_file(const Tag& tag) const;

  fs::path path_;
};

}  // namespace drover::provider::ec2
