#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/tuning/catalog.hpp"
#include "modules/tuning/iptables_rule.hpp"
#include "modules/tuning/settings.hpp"

namespace drover::modules {
namespace {

/// A chain of one table, for one version of IP.
class IptablesChain {
 public:
  IptablesChain(Context& context, bool is_ipv6)
      : context_(context),
        args_(context.args),
        tool_(require_tool(is_ipv6 ? "ip6tables" : "iptables", "iptables")),
        rule_(iptables_rule(context.args, is_ipv6)) {}

  void converge() {
    if (args_.flag("flush")) {
      change("-F");
    } else if (args_.has("policy")) {
      set_policy();
    } else if (rule_.empty()) {
      converge_chain();
    } else {
      converge_rule();
    }
  }

 private:
  using Words = std::vector<std::string>;

  void set_policy() {
    // Unlike -L, this looks up no addresses.
    const std::string listing = run_settings_tool(context_, command("-S")).out;
    const auto policy = data::Regex(R"(-P \S+ (\S+))").match(listing);
    if (!policy) {
      throw Error(ErrorKind::invalid, "{} is no built-in chain, so it has no policy",
                  args_.text("chain"));
    }
    if (*policy->groups[1] != args_.text("policy")) change("-P", {args_.text("policy")});
  }

  void converge_chain() {
    if (answers_yes("-S") == is_wanted()) return;
    if (args_.flag("chain_management")) return change(is_wanted() ? "-N" : "-X");
    context_.changed = true;  // As Ansible reports it.
    context_.warnings.emplace_back(
        "nothing was done: the task has no rule, and only chain_management adds or deletes a "
        "chain");
  }

  void converge_rule() {
    if (answers_yes("-C", rule_) == is_wanted()) return;
    if (!is_wanted()) return change("-D", rule_);
    if (args_.flag("chain_management") && !answers_yes("-S")) change("-N");
    if (args_.text("action") == "append") return change("-A", rule_);
    Words words = rule_;
    if (const std::string& number = args_.text("rule_num"); !number.empty()) {
      words.insert(words.begin(), single_word("rule_num", number));
    }
    change("-I", words);
  }

  bool is_wanted() const { return args_.text("state") == "present"; }

  Words command(const char* action, const Words& rest = {}) const {
    Words argv{tool_, "-t", args_.text("table"), action};
    if (args_.has("chain")) argv.push_back(single_word("chain", args_.text("chain")));
    argv.insert(argv.end(), rest.begin(), rest.end());
    if (const std::string& wait = args_.text("wait"); !wait.empty()) {
      argv.insert(argv.end(), {"-w", single_word("wait", wait)});
    }
    return argv;
  }

  bool answers_yes(const char* action, const Words& rest = {}) const {
    const ProgramOutput output = try_settings_tool(command(action, rest));
    // 1 is no, and 2 is also for a rule that jumps to a missing chain. Without root, or with the
    // tables locked, the tool cannot tell.
    if (output.status < 0 || output.status > 2) {
      throw settings_tool_error("cannot read the rules", output);
    }
    return output.status == 0;
  }

  void change(const char* action, const Words& rest = {}) {
    const Words argv = command(action, rest);
    if (!context_.check_mode) run_settings_tool(context_, argv);
    context_.changed = true;
  }

  Context& context_;
  const Arguments& args_;
  std::string tool_;
  Words rule_;
};

void run_iptables(Context& context) {
  const Arguments& args = context.args;
  if (!args.flag("flush") && !args.has("chain")) {
    throw Error(ErrorKind::invalid, "Either chain or flush parameter must be specified.");
  }
  const std::string& version = args.text("ip_version");
  if (version != "ipv6") IptablesChain(context, false).converge();
  if (version != "ipv4") IptablesChain(context, true).converge();
  for (const char* option :
       {"ip_version", "table", "chain", "flush", "state", "chain_management", "wait"}) {
    context.result.set(option, args.value(option));
  }
  context.result.set("rule", join(iptables_rule(args, version == "ipv6"), " "));
}

}  // namespace

Module iptables_module() {
  using enum OptionType;
  std::vector<Option> options = with_iptables_rule_options(
      {{.name = "table",
        .fallback = "filter",
        .choices = {"filter", "nat", "mangle", "raw", "security"}},
       {.name = "chain"},
       {.name = "state", .fallback = "present", .choices = {"absent", "present"}},
       {.name = "action", .fallback = "append", .choices = {"append", "insert"}},
       {.name = "rule_num"},
       {.name = "ip_version", .fallback = "ipv4", .choices = {"ipv4", "ipv6", "both"}},
       {.name = "policy", .choices = {"ACCEPT", "DROP", "QUEUE", "RETURN"}},
       {.name = "flush", .type = flag, .fallback = false},
       {.name = "chain_management", .type = flag, .fallback = false},
       {.name = "numeric", .type = flag},  // Always so: no listing here looks up an address.
       {.name = "wait"}});
  return {.spec = {.options = std::move(options),
                   .exclusive = {{"set_dscp_mark", "set_dscp_mark_class"}, {"flush", "policy"}}},
          .run = run_iptables};
}

}  // namespace drover::modules
