#pragma once

#include "modules/module.hpp"

namespace drover::modules {

// Each adds the facts of one subset, named without "ansible_". Every play runs them on every host,
// so they read files rather than start programs, and never ask DNS.

// distribution.cpp
void gather_distribution(Context& context, data::Dict& facts);
void gather_lsb(Context& context, data::Dict& facts);
void gather_package_manager(Context& context, data::Dict& facts);
void gather_service_manager(Context& context, data::Dict& facts);
void gather_systemd(Context& context, data::Dict& facts);
void gather_python(Context& context, data::Dict& facts);

// platform.cpp
void gather_platform(Context& context, data::Dict& facts);
void gather_user(Context& context, data::Dict& facts);
void gather_environment(Context& context, data::Dict& facts);
void gather_date_time(Context& context, data::Dict& facts);
void gather_kernel_command_line(Context& context, data::Dict& facts);
void gather_load(Context& context, data::Dict& facts);
void gather_chroot(Context& context, data::Dict& facts);

// security.cpp
void gather_host_keys(Context& context, data::Dict& facts);
void gather_selinux(Context& context, data::Dict& facts);
void gather_apparmor(Context& context, data::Dict& facts);
void gather_fips(Context& context, data::Dict& facts);
void gather_capabilities(Context& context, data::Dict& facts);

// hardware.cpp
void gather_hardware(Context& context, data::Dict& facts);
void gather_virtualization(Context& context, data::Dict& facts);

// storage.cpp
void gather_disks_and_mounts(Context& context, data::Dict& facts);
void gather_iscsi(Context& context, data::Dict& facts);
void gather_nvme(Context& context, data::Dict& facts);
void gather_fibre_channel(Context& context, data::Dict& facts);

// network.cpp
void gather_network(Context& context, data::Dict& facts);
void gather_dns(Context& context, data::Dict& facts);

// custom.cpp
void gather_local(Context& context, data::Dict& facts);
void gather_facter(Context& context, data::Dict& facts);
void gather_ohai(Context& context, data::Dict& facts);

/// The distribution's facts, from the text of os-release and of /etc/debian_version.
data::Dict distribution_facts(std::string_view os_release, const std::string& debian_version);

}  // namespace drover::modules
