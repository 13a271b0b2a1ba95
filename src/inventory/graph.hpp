#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "data/loader.hpp"

namespace drover::inventory {

/// A position in the graph's hosts or groups. Neither is ever removed.
using Id = std::size_t;
using Ids = std::vector<Id>;

struct Host {
  std::string name;
  data::Dict variables;
  Ids groups;           ///< Those that list it themselves.
  data::Value source;   ///< The first that named it, or none.
  data::Value folder;   ///< That source's.
  data::List replaced;  ///< A dict for each definition that a later one took the place of.
};

struct Group {
  std::string name;
  data::Dict variables;
  std::optional<std::int64_t> priority;
  Ids hosts;
  Ids children;
  Ids parents;
  data::List replaced;  ///< As a host's.
};

/// Hosts and groups in the order in which they were first named.
class Graph {
 public:
  static constexpr Id all = 0;
  static constexpr Id ungrouped = 1;

  Graph() : Graph(false) {}
  explicit Graph(bool merges_hashes);

  const std::vector<Host>& hosts() const { return hosts_; }
  const std::vector<Group>& groups() const { return groups_; }
  std::optional<Id> find_host(const std::string& name) const;
  std::optional<Id> find_group(const std::string& name) const;

  /// The host that "localhost" and its synonyms stand for, if one of them is listed.
  std::optional<Id> localhost() const { return localhost_; }

  // These find what is there already. Those that return a flag tell whether anything changed.
  Id add_host(const std::string& name);
  Id add_group(const std::string& name);
  bool add_member(Id group, Id host);
  bool add_child(Id parent, Id child);  ///< Throws if that would close a circle.
  bool set_host_variables(Id host, const data::Dict& variables);
  void set_group_variable(Id group, const data::Value& name, const data::Value& value);

  /// Adds all that one source said, but for the hosts that are `left_out`.
  void absorb(const Graph& other, const data::Value& source, const data::Value& folder,
              const std::set<std::string>& left_out = {});

  /// Puts groups with no parent under "all", and exactly the hosts with no group in "ungrouped".
  void settle();
  void settle_host(Id host);
  void settle_group(Id group);

  /// Its own first, and then its descendants', level by level.
  Ids hosts_under(Id group) const;

  /// Every group that it is in but "all", in rising precedence: by depth, priority and name.
  Ids groups_above(Id host) const;

 private:
  Ids reachable(Ids from, Ids Group::* links) const;
  std::size_t depth_of(Id group, std::size_t climbed) const;
  bool has_real_group(Id host) const;
  bool set_variable(data::Dict& variables, data::List& replaced, const data::Value& name,
                    data::Value value) const;

  bool merges_hashes_;
  std::vector<Host> hosts_;
  std::vector<Group> groups_;
  std::unordered_map<std::string, Id> host_ids_;
  std::unordered_map<std::string, Id> group_ids_;
  std::optional<Id> localhost_;
  mutable std::unordered_map<Id, std::size_t> depths_;
};

bool is_localhost(std::string_view name);

}  // namespace drover::inventory
