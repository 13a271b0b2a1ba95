#include <algorithm>
#include <set>

#include "data/regex.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/facts/facts.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/python.hpp"

namespace drover::modules {
namespace {

struct FactSubset {
  std::string name;
  void (*gather)(Context&, data::Dict&);
  bool is_minimal = false;
  const char* other_names = "";  ///< What else `gather_subset` may call it, between spaces.
  const char* needs = "";
};

const std::vector<FactSubset>& fact_subsets() {
  static const std::vector<FactSubset> subsets{
      {"platform", gather_platform, true,
       "system kernel kernel_version machine architecture machine_id"},
      {"distribution", gather_distribution, true,
       "distribution_version distribution_release distribution_major_version os_family"},
      {"lsb", gather_lsb, true},
      {"pkg_mgr", gather_package_manager, true, "", "distribution"},
      {"service_mgr", gather_service_manager, true, "", "platform distribution"},
      {"python", gather_python, true, "python_version"},
      {"user", gather_user, true,
       "user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id "
       "effective_group_ids"},
      {"env", gather_environment, true},
      {"date_time", gather_date_time, true},
      {"cmdline", gather_kernel_command_line, true},
      {"dns", gather_dns, true},
      {"ssh_pub_keys", gather_host_keys, true,
       "ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_rsa_public "
       "ssh_host_key_ecdsa_public ssh_host_key_ed25519_public"},
      {"selinux", gather_selinux, true},
      {"apparmor", gather_apparmor, true},
      {"fips", gather_fips, true},
      {"caps", gather_capabilities, true, "system_capabilities system_capabilities_enforced"},
      {"local", gather_local, true},
      {"hardware", gather_hardware, false,
       "processor processor_cores processor_count mounts devices", "platform"},
      {"network", gather_network, false,
       "interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses",
       "platform distribution"},
      {"virtual", gather_virtualization, false,
       "virtualization_type virtualization_role virtualization_tech_guest "
       "virtualization_tech_host"},
      {"chroot", gather_chroot, false, "is_chroot"},
      {"loadavg", gather_load, false},
      {"systemd", gather_systemd, false},
      {"iscsi", gather_iscsi, false},
      {"nvme", gather_nvme, false},
      {"fibre_channel_wwn", gather_fibre_channel, false},
      {"facter", gather_facter, false},
      {"ohai", gather_ohai, false},
  };
  return subsets;
}

const FactSubset* subset_called(const std::string& name) {
  for (const FactSubset& subset : fact_subsets()) {
    if (subset.name == name || std::ranges::count(words_of(subset.other_names), name) > 0) {
      return &subset;
    }
  }
  return nullptr;
}

Error unknown_subset(const std::string& name) {
  std::vector<std::string> names{"all", "min"};
  for (const FactSubset& subset : fact_subsets()) names.push_back(subset.name);
  return Error(ErrorKind::invalid, "Bad subset '{}' given", name).with_nearest(name, names);
}

/// One that is named is gathered, whatever is excluded; and so is what it needs.
std::set<std::string> chosen_subsets(const std::vector<std::string>& given) {
  std::set<std::string> named;
  std::set<std::string> excluded;
  for (const std::string& word : given) {
    const bool excludes = word.starts_with('!');
    const std::string name = word.substr(excludes ? 1 : 0);
    const FactSubset* subset = subset_called(name);
    if (subset == nullptr && !excludes && name != "all" && name != "min")
      throw unknown_subset(name);
    (excludes ? excluded : named).insert(subset != nullptr ? subset->name : name);
  }
  const bool takes_all = (given.empty() || named.contains("all")) && !excluded.contains("all");
  std::set<std::string> chosen;
  for (const FactSubset& subset : fact_subsets()) {
    const bool is_implied = subset.is_minimal ? !excluded.contains("min") : takes_all;
    if (named.contains(subset.name) || (is_implied && !excluded.contains(subset.name))) {
      chosen.insert(subset.name);
      for (const std::string& need : words_of(subset.needs)) chosen.insert(need);
    }
  }
  return chosen;
}

bool passes_fact_filter(const std::string& name, const std::vector<std::string>& patterns) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return pattern.empty() || data::matches_glob(name, pattern) ||
                  data::matches_glob(name, "ansible_" + pattern);
         });
}

void run_setup(Context& context) {
  const std::set<std::string> chosen = chosen_subsets(context.args.texts("gather_subset"));
  data::Dict gathered;
  for (const FactSubset& subset : fact_subsets()) {
    if (!chosen.contains(subset.name)) continue;
    try {
      subset.gather(context, gathered);
    } catch (const std::exception& error) {
      // An odd host must still get its other facts, and its play.
      context.warnings.emplace_back(
          fmt::format("the {} facts are incomplete: {}", subset.name, error.what()));
    }
  }
  gathered.update({{"gather_subset", context.args.value("gather_subset")}, {"module_setup", true}});

  const std::vector<std::string> patterns = context.args.texts("filter");
  data::Dict facts;
  for (const auto& [key, value] : gathered) {
    std::string name = key.as_string();
    const bool has_own_name = name == "gather_subset" || name == "module_setup" ||
                              name.starts_with("facter_") || name.starts_with("ohai_");
    if (!has_own_name) name.insert(0, "ansible_");
    if (passes_fact_filter(name, patterns)) facts.set(std::move(name), value);
  }
  if (leaves_python_open(context.args.text("_python"))) {
    const std::vector<std::string> discovered = python_command("");
    if (!discovered.empty()) facts.set("discovered_interpreter_python", discovered.front());
  }
  context.result.set("ansible_facts", std::move(facts));
}

}  // namespace

Module setup_module() {
  using enum OptionType;
  std::vector<Option> options{
      {.name = "gather_subset", .type = list, .fallback = "all", .elements = string},
      {.name = "gather_timeout", .type = integer, .fallback = 10},
      {.name = "filter", .type = list, .elements = string},
      {.name = "fact_path", .type = path, .fallback = "/etc/ansible/facts.d"},
      {.name = "_python"}};
  return {.spec = {.options = std::move(options)}, .run = run_setup, .returns_facts = true};
}

}  // namespace drover::modules
