#pragma once

#include <span>

#include "jinja/templar.hpp"
#include "playbook/play.hpp"

namespace drover::playbook {

/// Where variables come from. Any of it may be missing, as a host is while a play is loaded.
struct Sources {
  using Dicts = std::span<const data::Value>;

  const Play* play = nullptr;
  const Scope* scope = nullptr;
  const RoleUse* role = nullptr;
  std::span<const std::shared_ptr<const RoleUse>> public_roles;  ///< Beside the play's own.
  Dicts inventory;
  Dicts facts;
  Dicts play_files;  ///< The answers to `vars_prompt`, then `vars_files`.
  Dicts remembered;  ///< From `include_vars`, then from `set_fact` and `register`.
  Dicts overrides;   ///< Extra variables, then the magic ones.
};

/// Variables as a stack of shared dicts, in Ansible's order of precedence.
class Layers : public jinja::Variables {
 public:
  /// With `merges`, a dict is combined with the dicts below it rather than hiding them.
  Layers(const Sources& sources, bool merges);

  std::optional<data::Value> find(std::string_view name) const override;
  std::vector<std::string> names() const override;

 private:
  data::List layers_;  ///< Lowest first.
  bool merges_;
};

}  // namespace drover::playbook
