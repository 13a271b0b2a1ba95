#pragma once

// A security group's inbound rules, as values.

#include "provider/ec2/query.hpp"
#include "provider/firewall.hpp"

namespace drover::provider::ec2 {

/// One rule, as EC2's quota counts them.
struct Rule {
  std::string protocol;  ///< "-1" is all of them.
  int from = -1;         ///< For ICMP, the type; -1 is all.
  int to = -1;           ///< For ICMP, the code.
  std::string source;    ///< A network, a security group's id or a prefix list's.

  auto operator<=>(const Rule&) const = default;
};

using Rules = std::set<Rule>;

/// For a machine's own group.
Rules rules_admitting(const Firewall& firewall);

/// Throws `limit` for more than any account's quota can be.
void check_rule_count(const Rules& rules);

/// For the group that all of a model's machines are in.
Rules rules_of_model(const std::string& group_id, const wire::Networks& ssh_from);

Rules rules_in(pugi::xml_node group);

Rules without(const Rules& rules, const Rules& others);

/// For the actions that authorize and revoke them.
Parameters parameters_for(const std::string& group_id, const Rules& rules);

}  // namespace drover::provider::ec2
