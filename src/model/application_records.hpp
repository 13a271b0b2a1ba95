#pragma once

// The records that belong to an application, beside its own. records.hpp has the rules for all.

#include "model/records.hpp"

namespace drover::model {

/// A charm with a config: what a unit runs. Each change of either makes a new one.
struct Release {
  static constexpr const char* table = "release";
  static std::string key_of(const std::string& application, int number) {
    return fmt::format("{}/{}", application, number);
  }
  std::string key() const { return key_of(application, number); }
  bool operator==(const Release&) const = default;

  std::string application;
  int number = 0;
  std::string charm;
  int generation = 0;  ///< The number of the release that last refreshed the charm.
  JsonObject config;
};
DROVER_FIELDS(Release, application, number, charm, generation, config)

/// It exists while an application's newest release has yet to reach all its units.
struct Rollout {
  static constexpr const char* table = "rollout";
  std::string key() const { return application; }
  bool operator==(const Rollout&) const = default;

  std::string application;
  int batch = 1;
  std::vector<std::string> units;  ///< Those that are taking it now.
  std::string halted_by;           ///< The unit that failed.
  std::string reason;
};
DROVER_FIELDS(Rollout, application, batch, units, halted_by, reason)

struct Leadership {
  static constexpr const char* table = "leadership";
  std::string key() const { return application; }
  bool operator==(const Leadership&) const = default;

  std::string application;
  std::string unit;        ///< Empty if there is no leader.
  std::string machine;     ///< The last leader's.
  bool is_vacant = false;  ///< The last leader was forced out, and may still believe that it leads.
  std::int64_t term = 0;
  std::int64_t version = 0;  ///< Grows with the term and with the settings.
  wire::Bag settings;
};
DROVER_FIELDS(Leadership, application, unit, machine, is_vacant, term, version, settings)

/// What units say of their application. It stands apart, so that saying it wakes nobody.
struct ApplicationReport {
  static constexpr const char* table = "application-report";
  std::string key() const { return application; }
  bool operator==(const ApplicationReport&) const = default;

  std::string application;
  std::optional<wire::Status> status;
  std::string version;
};
DROVER_FIELDS(ApplicationReport, application, status, version)

/// An application's own settings in a relation.
struct ApplicationBag {
  static constexpr const char* table = "application-bag";
  std::string key() const { return Member::key_of(relation, application); }
  bool operator==(const ApplicationBag&) const = default;

  int relation = 0;
  std::string application;
  std::string reader;  ///< The application on the other side.
  std::int64_t version = 0;
  wire::Bag settings;
};
DROVER_FIELDS(ApplicationBag, relation, application, reader, version, settings)

/// Its file is in the store as chunks, like a charm's archive.
struct Resource {
  static constexpr const char* table = "resource";
  std::string key() const { return application + "/" + name; }
  bool operator==(const Resource&) const = default;

  std::string application;
  std::string name;
  std::string digest;
  std::string blob;
  int chunks = 0;
};
DROVER_FIELDS(Resource, application, name, digest, blob, chunks)

}  // namespace drover::model
