#include "provider/ec2/rules.hpp"

#include <algorithm>

namespace drover::provider::ec2 {
namespace {

/// What the quotas of rules in a group and of groups on an interface may multiply to.
constexpr std::size_t most_rules = 1000;

/// How one kind of source is spelled in answers, and in requests.
struct SourceForm {
  const char* list;
  const char* field;
  const char* parameter;
};

constexpr SourceForm ipv4_form{"ipRanges", "cidrIp", "IpRanges.1.CidrIp"};
constexpr SourceForm ipv6_form{"ipv6Ranges", "cidrIpv6", "Ipv6Ranges.1.CidrIpv6"};
constexpr SourceForm group_form{"groups", "groupId", "Groups.1.GroupId"};
constexpr SourceForm prefix_list_form{"prefixListIds", "prefixListId",
                                      "PrefixListIds.1.PrefixListId"};

const SourceForm& form_for(const std::string& source) {
  if (source.starts_with("sg-")) return group_form;
  if (source.starts_with("pl-")) return prefix_list_form;
  return wire::is_ipv6(source) ? ipv6_form : ipv4_form;
}

bool has_ports(const std::string& protocol) {
  return protocol == "tcp" || protocol == "udp" || protocol.starts_with("icmp");
}

}  // namespace

Rules rules_admitting(const Firewall& firewall) {
  Rules rules;
  for (const auto& [range, sources] : firewall.admitted) {
    for (const std::string& source : sources) {
      if (range.protocol == wire::Protocol::icmp) {
        rules.insert({.protocol = wire::is_ipv6(source) ? "icmpv6" : "icmp", .source = source});
      } else {
        rules.insert({name_of(range.protocol), range.from, range.to, source});
      }
    }
  }
  return rules;
}

void check_rule_count(const Rules& rules) {
  const auto ipv6 =
      static_cast<std::size_t>(std::ranges::count_if(rules, wire::is_ipv6, &Rule::source));
  if (std::max(ipv6, rules.size() - ipv6) <= most_rules) return;
  throw Error(ErrorKind::limit,
              "its open ports need {} rules, one for each port range and network, and no security "
              "group holds more than {}: expose to fewer networks",
              rules.size(), most_rules);
}

Rules rules_of_model(const std::string& group_id, const wire::Networks& ssh_from) {
  constexpr int ssh_port = 22;
  Rules rules{{.protocol = "-1", .source = group_id}};
  for (const std::string& source : ssh_from) rules.insert({"tcp", ssh_port, ssh_port, source});
  return rules;
}

Rules rules_in(pugi::xml_node group) {
  Rules rules;
  for (const pugi::xml_node permission : group.child("ipPermissions").children("item")) {
    Rule rule{.protocol = permission.child_value("ipProtocol")};
    if (rule.protocol == "58") rule.protocol = "icmpv6";
    if (has_ports(rule.protocol)) {
      rule.from = permission.child("fromPort").text().as_int(-1);
      rule.to = permission.child("toPort").text().as_int(-1);
    }
    for (const SourceForm& form : {ipv4_form, ipv6_form, group_form, prefix_list_form}) {
      for (const pugi::xml_node source : permission.child(form.list).children("item")) {
        rule.source = source.child_value(form.field);
        rules.insert(rule);
      }
    }
  }
  return rules;
}

Rules without(const Rules& rules, const Rules& others) {
  Rules rest;
  std::ranges::set_difference(rules, others, std::inserter(rest, rest.end()));
  return rest;
}

Parameters parameters_for(const std::string& group_id, const Rules& rules) {
  Parameters parameters{{"GroupId", group_id}};
  int number = 0;
  for (const Rule& rule : rules) {
    const std::string permission = fmt::format("IpPermissions.{}.", ++number);
    parameters[permission + "IpProtocol"] = rule.protocol;
    parameters[permission + form_for(rule.source).parameter] = rule.source;
    if (!has_ports(rule.protocol)) continue;
    parameters[permission + "FromPort"] = std::to_string(rule.from);
    parameters[permission + "ToPort"] = std::to_string(rule.to);
  }
  return parameters;
}

}  // namespace drover::provider::ec2
