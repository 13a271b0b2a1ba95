#pragma once

#include "modules/arguments.hpp"

namespace drover::modules {

/// These, and the options of `iptables` that describe a rule.
std::vector<Option> with_iptables_rule_options(std::vector<Option> options);

/// The rule's words for the tool. Empty if the call describes no rule.
std::vector<std::string> iptables_rule(const Arguments& args, bool is_ipv6);

}  // namespace drover::modules
