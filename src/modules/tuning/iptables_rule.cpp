#include "modules/tuning/iptables_rule.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "modules/tuning/settings.hpp"

namespace drover::modules {
namespace {

/// The order of a rule's matches is part of the rule. So they come in Ansible's order, and each
/// program finds the rules that the other added.
class IptablesRuleBuilder {
 public:
  explicit IptablesRuleBuilder(const Arguments& args) : args_(args) {}

  std::vector<std::string> build(bool is_ipv6) {
    add("protocol", "-p");
    add("source", "-s");
    add("destination", "-d");
    for (const std::string& match : args_.texts("match")) append({"-m", match});
    add_tcp_flags();
    add_target();
    add_list("destination_ports", "--dports", "multiport");
    add("to_source", "--to-source");
    add("goto", "-g");
    add("in_interface", "-i");
    add("out_interface", "-o");
    add_fragment();
    add("set_counters", "-c");
    add("source_port", "--source-port");
    add("destination_port", "--destination-port");
    add("to_ports", "--to-ports");
    add_dscp("set_dscp_mark", "--set-dscp");
    add_dscp("set_dscp_mark_class", "--set-dscp-class");
    if (args_.text("syn") == "negate") append({"!"});
    if (args_.text("syn") != "ignore") append({"--syn"});
    add_matches();
    if (!args_.has("jump") && is_given("reject_with")) append({"-j", "REJECT"});
    add("reject_with", "--reject-with");
    add("icmp_type", is_ipv6 ? "--icmpv6-type" : "--icmp-type");
    if (is_given("comment")) {
      append({"-m", "comment", "--comment", single_line("comment", args_.text("comment"))});
    }
    return std::move(words_);
  }

 private:
  bool is_given(const char* option) const { return !args_.text(option).empty(); }

  bool lists_match(std::string_view match) const {
    return std::ranges::count(args_.texts("match"), match) > 0;
  }

  void append(std::initializer_list<std::string> words) { words_.insert(words_.end(), words); }

  /// A value that starts with `!` inverts the test.
  void add(const char* option, const char* flag) {
    if (!args_.has(option)) return;
    const std::string& value = args_.text(option);
    // Without it, the rule would be about more packets than was meant.
    if (value.empty()) throw Error(ErrorKind::invalid, "{} cannot be empty", option);
    if (value.starts_with('!')) return append({"!", flag, trim(value.substr(1))});
    append({flag, value});
  }

  void add_list(const char* option, const char* flag, const char* match) {
    const std::vector<std::string> items = args_.texts(option);
    if (items.empty()) return;
    if (match != nullptr) append({"-m", match});
    append({flag, join(items, ",")});
  }

  void add_tcp_flags() {
    if (!args_.has("tcp_flags")) return;
    const ArgumentSpec spec{.options = {{.name = "flags", .type = OptionType::list},
                                        {.name = "flags_set", .type = OptionType::list}}};
    const Arguments given("iptables", spec, args_.value("tcp_flags").as_dict());
    if (given.values().empty()) return;
    if (!given.has("flags") || !given.has("flags_set")) {
      throw Error(ErrorKind::invalid, "tcp_flags needs both flags and flags_set");
    }
    append({"--tcp-flags", join(given.texts("flags"), ","), join(given.texts("flags_set"), ",")});
  }

  void add_target() {
    const bool logs = is_given("log_prefix") || is_given("log_level");
    if (logs && args_.text_if_given("jump").value_or("LOG") != "LOG") {
      throw Error(ErrorKind::invalid, "Logging options can only be used with the LOG jump target.");
    }
    if (logs && !args_.has("jump")) append({"-j", "LOG"});
    add("jump", "-j");
    if (to_upper(args_.text("jump")) == "TEE") {
      if (!is_given("gateway")) throw Error(ErrorKind::invalid, "jump is TEE, so it needs gateway");
      add("gateway", "--gateway");
    }
    if (is_given("log_prefix")) append({"--log-prefix", args_.text("log_prefix")});
    add("log_level", "--log-level");
    add("to_destination", "--to-destination");
  }

  /// The tool's flag takes no value, so nothing of the user's may follow it.
  void add_fragment() {
    if (!args_.has("fragment")) return;
    if (args_.text("fragment").starts_with('!')) append({"!"});
    append({"-f"});
  }

  void add_dscp(const char* option, const char* flag) {
    if (is_given(option) && !args_.has("jump")) append({"-j", "DSCP"});
    add(option, flag);
  }

  void add_matches() {
    if (lists_match("state") && !lists_match("conntrack")) {
      add_list("ctstate", "--state", nullptr);
    } else {
      add_list("ctstate", "--ctstate", lists_match("conntrack") ? nullptr : "conntrack");
    }

    if ((is_given("src_range") || is_given("dst_range")) && !lists_match("iprange")) {
      append({"-m", "iprange"});
    }
    add("src_range", "--src-range");
    add("dst_range", "--dst-range");

    if (args_.has("match_set") != args_.has("match_set_flags")) {
      throw Error(ErrorKind::invalid,
                  "parameters are required together: match_set, match_set_flags");
    }
    if (args_.has("match_set")) {
      if (!lists_match("set")) append({"-m", "set"});
      add("match_set", "--match-set");
      append({args_.text("match_set_flags")});
    }

    if (is_given("limit") || is_given("limit_burst")) append({"-m", "limit"});
    add("limit", "--limit");
    add("limit_burst", "--limit-burst");
    if (is_given("uid_owner")) append({"-m", "owner"});
    add("uid_owner", "--uid-owner");
    if (is_given("gid_owner")) append({"-m", "owner"});
    add("gid_owner", "--gid-owner");
  }

  const Arguments& args_;
  std::vector<std::string> words_;
};

}  // namespace

std::vector<Option> with_iptables_rule_options(std::vector<Option> options) {
  for (const char* name : {"comment",        "destination",   "destination_port",
                           "dst_range",      "fragment",      "gateway",
                           "gid_owner",      "goto",          "icmp_type",
                           "in_interface",   "jump",          "limit",
                           "limit_burst",    "log_prefix",    "match_set",
                           "out_interface",  "protocol",      "reject_with",
                           "set_counters",   "set_dscp_mark", "set_dscp_mark_class",
                           "source",         "source_port",   "src_range",
                           "to_destination", "to_ports",      "to_source",
                           "uid_owner"}) {
    options.push_back({.name = name});
  }
  for (const char* name : {"ctstate", "destination_ports", "match"}) {
    options.push_back({.name = name, .type = OptionType::list, .elements = OptionType::string});
  }
  options.push_back({.name = "tcp_flags", .type = OptionType::dict});
  options.push_back(
      {.name = "syn", .fallback = "ignore", .choices = {"ignore", "match", "negate"}});
  options.push_back({.name = "log_level",
                     .choices = {"0", "1", "2", "3", "4", "5", "6", "7", "emerg", "alert", "crit",
                                 "error", "warning", "notice", "info", "debug"}});
  options.push_back({.name = "match_set_flags",
                     .choices = {"src", "dst", "src,dst", "dst,src", "dst,dst", "src,src"}});
  return options;
}

std::vector<std::string> iptables_rule(const Arguments& args, bool is_ipv6) {
  return IptablesRuleBuilder(args).build(is_ipv6);
}

}  // namespace drover::modules
