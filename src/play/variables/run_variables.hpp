#pragma once

#include "play/options.hpp"
#include "play/variables/host_memory.hpp"
#include "playbook/layers.hpp"

namespace drover::play {

using SharedVariables = std::shared_ptr<const jinja::Variables>;

/// The variables that outlast a play: the inventory's, what hosts remember, the extra ones, and
/// the magic ones of the run.
class RunVariables {
 public:
  RunVariables(const RunOptions& options, jinja::Engine& engine);

  void set_playbook_folder(const fs::path& folder);
  HostMemory& memory_of(const std::string& host);

  /// Writes the facts that have changed to the cache, if there is one.
  void save_facts();

  /// Adds the run's layers to a play's. With no host, there are none of a host's.
  SharedVariables complete(playbook::Sources sources, const std::string* host,
                           const data::Value& play_magic = {});

  /// The same layers, but handed to `use`, for which alone they hold.
  void with_sources(playbook::Sources sources, const std::string* host,
                    const data::Value& play_magic,
                    const std::function<void(const playbook::Sources&)>& use);

  /// What outranks a play's own variables while it is loaded.
  data::List overrides(const fs::path& playbook_folder);

 private:
  data::Value make_hostvars();

  /// As `with_sources`, but `groups` may be outdated.
  void gather_sources(playbook::Sources sources, const std::string* host,
                      const data::Value& play_magic,
                      const std::function<void(const playbook::Sources&)>& use);

  const RunOptions& options_;
  jinja::Engine& engine_;
  data::Value extra_;
  data::Value magic_;
  data::Value hostvars_;
  std::map<std::string, HostMemory> memories_;
  std::map<std::string, int> cached_versions_;
};

/// `ansible_role_names` and the like, for a play with these roles.
data::Dict magic_of_roles(const playbook::RoleUses& roles);

data::Value as_list_value(const std::vector<std::string>& names);

}  // namespace drover::play
