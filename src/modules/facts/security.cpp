#include "base/text.hpp"
#include "modules/facts/facts.hpp"
#include "modules/files/inode.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

/// In the order of their bits.
constexpr std::string_view capability_names =
    "chown dac_override dac_read_search fowner fsetid kill setgid setuid setpcap linux_immutable "
    "net_bind_service net_broadcast net_admin net_raw ipc_lock ipc_owner sys_module sys_rawio "
    "sys_chroot sys_ptrace sys_pacct sys_admin sys_boot sys_nice sys_resource sys_time "
    "sys_tty_config mknod lease audit_write audit_control setfcap mac_override mac_admin syslog "
    "wake_alarm block_suspend audit_read perfmon bpf checkpoint_restore";

}  // namespace

void gather_host_keys(Context& /*context*/, data::Dict& facts) {
  for (const char* kind : {"dsa", "rsa", "ecdsa", "ed25519"}) {
    const auto words =
        words_of(read_if_possible(fmt::format("/etc/ssh/ssh_host_{}_key.pub", kind)));
    if (words.size() < 2) continue;
    facts.set(fmt::format("ssh_host_key_{}_public", kind), words[1]);
    facts.set(fmt::format("ssh_host_key_{}_public_keytype", kind), words[0]);
  }
}

void gather_selinux(Context& /*context*/, data::Dict& facts) {
  facts.set("selinux_python_present", true);
  if (!selinux_is_enabled()) return facts.set("selinux", data::Dict{{"status", "disabled"}});
  auto config = settings_in(read_if_possible("/etc/selinux/config"));
  const bool enforces = value_in("/sys/fs/selinux/enforce") == "1";
  facts.set("selinux",
            data::Dict{{"status", "enabled"},
                       {"mode", enforces ? "enforcing" : "permissive"},
                       {"config_mode", config["SELINUX"]},
                       {"type", config["SELINUXTYPE"]},
                       {"policyvers", leading_number(value_in("/sys/fs/selinux/policyvers"))}});
}

void gather_apparmor(Context& /*context*/, data::Dict& facts) {
  const bool is_enabled = path_exists("/sys/kernel/security/apparmor");
  facts.set("apparmor", data::Dict{{"status", is_enabled ? "enabled" : "disabled"}});
}

void gather_fips(Context& /*context*/, data::Dict& facts) {
  facts.set("fips", value_in("/proc/sys/crypto/fips_enabled") == "1");
}

void gather_capabilities(Context& /*context*/, data::Dict& facts) {
  const std::string mask = settings_in(read_if_possible("/proc/self/status"), ':')["CapEff"];
  const std::uint64_t bits = std::strtoull(mask.c_str(), nullptr, 16);
  const std::int64_t known = leading_number(value_in("/proc/sys/kernel/cap_last_cap")) + 1;
  const std::vector<std::string> names = words_of(capability_names);
  data::List held;
  for (std::size_t bit = 0; bit < names.size(); ++bit) {
    if ((bits >> bit & 1) != 0) held.emplace_back("cap_" + names[bit]);
  }
  const bool has_all = std::ssize(held) >= std::min<std::int64_t>(known, std::ssize(names));
  facts.update({{"system_capabilities_enforced", has_all ? "False" : "True"},
                {"system_capabilities", has_all ? data::List() : held}});
}

}  // namespace drover::modules
