#pragma once

#include "inventory/layers.hpp"
#include "inventory/model_source.hpp"
#include "inventory/plugins.hpp"
#include "settings/settings.hpp"

namespace drover::inventory {

/// Hosts and groups, by name. "localhost" and its synonyms exist even where no source lists them,
/// though in no group.
class Inventory {
 public:
  /// Each source is a file, a script, a folder, an `a,b,` list or, with `read_model`, a model.
  Inventory(std::vector<std::string> sources, const settings::Settings& settings,
            data::Loader& loader, data::Warn warn, Plugins* plugins = nullptr,
            ReadModel read_model = {});
  ~Inventory();

  /// Reads the sources again, and keeps what `add_host` and `group_by` added.
  void refresh();

  /// Its group_vars and host_vars count too, above those beside the sources.
  void set_playbook_folder(const fs::path& folder);
  void set_limit(const std::string& pattern);

  /// In the inventory's order.
  std::vector<std::string> hosts_matching(const std::string& pattern, bool within_limit = true);

  /// Within the limit, and with no complaint about a pattern that matches nothing yet.
  std::vector<std::string> hosts_matching_quietly(const std::string& pattern);
  bool has_host(const std::string& host);

  /// Groups' variables, their files', the host's own and its files', with `inventory_hostname`,
  /// `group_names`, `inventory_dir` and the like last. The reference holds until the next change.
  const Layers& variables_of(const std::string& host);

  /// The same layers, each with its name.
  std::vector<NamedLayer> named_layers_of(const std::string& host);

  /// The `groups` variable. It is made once for each state of the inventory.
  data::Value groups();
  const std::vector<std::string>& sources() const;

  /// These return whether anything changed.
  bool add_host(const std::string& host, const std::vector<std::string>& groups,
                const data::Dict& variables);
  bool add_to_group(const std::string& host, const std::string& group,
                    const std::vector<std::string>& parents);

  /// What is said of a group itself, and not of its parents or children.
  struct GroupOutline {
    std::vector<std::string> hosts;
    std::vector<std::string> children;
  };
  GroupOutline outline_of(const std::string& group) const;
  data::Dict own_variables_of_group(const std::string& group);
  data::Dict own_variables_of_host(const std::string& host);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover::inventory
