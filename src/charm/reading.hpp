#pragma once

// From a charm's YAML to its values. Errors name the file and line.

#include <string>
#include <vector>

#include "base/yaml.hpp"
#include "charm/contents.hpp"
#include "charm/metadata.hpp"

namespace drover::charm {

/// The key of metadata.yaml that marks a role's charm. Under it, `secrets` lists those it names.
constexpr const char* role_key = "drover-role";

/// `origin` stands before the files' names in errors.
Metadata read_metadata(const Contents& contents, const fs::path& origin);

/// Takes `provides`, `requires` or `peers`.
void add_endpoints(const yaml::Node& section, wire::Role role, Metadata& metadata);

/// Takes `subordinate`, after the endpoints.
bool read_subordinate(const yaml::Node& node, const std::vector<wire::Endpoint>& endpoints);

/// Takes the whole of config.yaml. A role's has more types, and `choices`.
Options read_options(const yaml::Node& config, bool is_role = false);

/// Takes the whole of actions.yaml.
std::map<std::string, Action> read_actions(const yaml::Node& actions);

/// Reads `storage` and `resources`, from the whole of metadata.yaml.
void read_attachments(const yaml::Node& root, Metadata& metadata);

/// A name that becomes part of a path, such as that of a hook. `what` is "endpoint" or the like.
std::string read_plain_name(const yaml::Node& key, const std::string& what);

/// `checked_value` for a value in a file. A string option takes any scalar, as it was written.
Json read_value(const Options& options, const yaml::Node& name, const yaml::Node& value);

/// Published charms carry keys of their own, so only one that looks like a slip is refused.
void refuse_misspelled_keys(const yaml::Node& map, const std::string& what,
                            const std::vector<std::string>& known);

void refuse_unknown_key(const yaml::Node& key, const std::string& what,
                        const std::vector<std::string>& known);

/// Refuses a `!vault` value at any depth.
void refuse_vaults(const yaml::Node& node);

/// Runs `check`, and gives `node`'s place to an error that has none.
template <typename Check>
auto checked_at(const yaml::Node& node, Check check) {
  try {
    return check();
  } catch (Error& error) {
    if (error.place()) throw;
    throw std::move(error).at(node.place());
  }
}

}  // namespace drover::charm
