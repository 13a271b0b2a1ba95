#pragma once

#include "wire/agent_facades.hpp"

namespace drover::agent {

enum class HookKind {
  install,
  config_changed,
  start,
  stop,
  remove,
  relation_created,
  relation_joined,
  relation_changed,
  relation_departed,
  relation_broken,
  upgrade_charm,
  update_status,
  leader_elected,
  leader_settings_changed,
  storage_attached,
  storage_detaching,
  secret_changed,
  secret_rotate,
  secret_expired,
  secret_remove,
};
BOOST_DESCRIBE_ENUM(HookKind, install, config_changed, start, stop, remove, relation_created,
                    relation_joined, relation_changed, relation_departed, relation_broken,
                    upgrade_charm, update_status, leader_elected, leader_settings_changed,
                    storage_attached, storage_detaching, secret_changed, secret_rotate,
                    secret_expired, secret_remove)

/// A relation as a unit's hooks know it. It is kept here, since the model may lose it first.
struct RelationName {
  int id = 0;
  std::string endpoint;
  std::string remote_application;
  bool is_peer = false;

  /// "db:7"
  std::string label() const { return fmt::format("{}:{}", endpoint, id); }
  bool operator==(const RelationName&) const = default;
};
DROVER_FIELDS(RelationName, id, endpoint, remote_application, is_peer)

struct Hook {
  HookKind kind = HookKind::install;
  std::optional<RelationName> relation;
  std::string remote_unit;    ///< Empty in a `changed` that is about the application's settings.
  std::int64_t version = 0;   ///< Of the settings that changed; for `leader-elected`, the term.
  bool self_departs = false;  ///< For `departed`: it is this unit that leaves.
  std::string config_hash;    ///< Of the config that it runs with.
  std::string charm_version;  ///< Likewise.
  std::string storage;
  std::optional<wire::uniter::SecretEvent> secret;

  /// "db-relation-changed"
  std::string name() const;

  /// The unit, application, storage or secret that it is about, if any.
  std::string subject() const;

  /// A peer relation ends with no `broken` for the charm.
  bool reaches_charm() const;
  bool operator==(const Hook&) const = default;
};
DROVER_FIELDS(Hook, kind, relation, remote_unit, version, self_departs, config_hash, charm_version,
              storage, secret)

}  // namespace drover::agent
