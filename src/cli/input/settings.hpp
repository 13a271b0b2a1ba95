#pragma once

// Settings as a user gives them, for an application or for a model.

#include "base/yaml.hpp"
#include "charm/config.hpp"
#include "cli/command.hpp"
#include "wire/client_facade.hpp"

namespace drover::cli {

struct Assignment {
  Json value;                  ///< Text as it was written, a list or a map, or null to reset.
  std::optional<Place> place;  ///< If it came from a file.
  std::optional<yaml::Node> written;  ///< Likewise.

  /// For a list or a map, in case it is given to another kind of setting.
  std::optional<Error> refusal;
};

using Assignments = std::map<std::string, Assignment>;

Flag config_flag();
Flag reset_flag();
Flag file_flag();

/// For `--config`: each value is KEY=VALUE or a YAML file, and the former win. The file may have
/// its settings under the key `owner`, as Juju's have.
Assignments initial_settings(const Arguments& arguments, const std::string& owner);

/// What `config` or `model-config` is asked for: changes, or else one key, or else everything.
struct SettingsRequest {
  std::optional<Assignments> changes;
  std::optional<std::string> key;
};

/// From `words`, `--reset` and `--file`.
SettingsRequest settings_request(const Arguments& arguments, const std::vector<std::string>& words,
                                 const std::string& owner);

/// The values in their options' types. An error tells where the value was written.
JsonObject checked_values(const Assignments& assignments, const charm::Options& options);

/// The values as they were written, for the controller to check.
JsonObject written_values(const Assignments& assignments);

/// Prints one key's value, bare unless `--format` asks for a document.
void print_setting(Invocation& call, const wire::client::Settings& settings,
                   const std::string& key);

}  // namespace drover::cli
