#include <sched.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "modules/facts/facts.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

constexpr std::string_view firmware_folder = "/sys/devices/virtual/dmi/id/";

std::string firmware_value(const char* name) {
  return value_in(std::string(firmware_folder) + name);
}

void gather_processors(data::Dict& facts) {
  data::List described;
  std::set<std::string> sockets;
  std::map<std::string, std::string> first;
  std::int64_t threads = 0;
  for (const std::string& line : bare_lines(read_if_possible("/proc/cpuinfo"))) {
    const std::size_t colon = line.find(':');
    if (colon == line.npos) continue;
    const std::string name = trim(line.substr(0, colon));
    const std::string value = trim(line.substr(colon + 1));
    if (name == "processor") ++threads;
    if (name == "processor" || name == "vendor_id" || name == "model name") {
      described.emplace_back(value);
    }
    if (name == "physical id") sockets.insert(value);
    first.emplace(name, value);
  }
  const std::int64_t cores = std::max<std::int64_t>(leading_number(first["cpu cores"]), 1);
  const std::int64_t siblings = std::max(leading_number(first["siblings"]), cores);
  cpu_set_t usable;
  const bool has_affinity = sched_getaffinity(0, sizeof usable, &usable) == 0;
  facts.update({{"processor", std::move(described)},
                {"processor_count", sockets.empty() ? threads : std::ssize(sockets)},
                {"processor_cores", cores},
                {"processor_threads_per_core", siblings / cores},
                {"processor_vcpus", threads},
                {"processor_nproc", has_affinity ? CPU_COUNT(&usable) : threads}});
  if (first.contains("flags")) facts.set("flags", list_of(words_of(first["flags"])));
}

void gather_memory(data::Dict& facts) {
  auto memory = settings_in(read_if_possible("/proc/meminfo"), ':');
  const auto megabytes = [&](const char* name) { return leading_number(memory[name]) / 1024; };
  const std::int64_t total = megabytes("MemTotal");
  const std::int64_t unused = megabytes("MemFree");
  const std::int64_t available = unused + megabytes("Cached") + megabytes("Buffers");
  const std::int64_t swap = megabytes("SwapTotal");
  const std::int64_t free_swap = megabytes("SwapFree");
  facts.update({{"memtotal_mb", total},
                {"memfree_mb", unused},
                {"swaptotal_mb", swap},
                {"swapfree_mb", free_swap}});
  facts.set(
      "memory_mb",
      data::Dict{{"real", data::Dict{{"total", total}, {"used", total - unused}, {"free", unused}}},
                 {"nocache", data::Dict{{"free", available}, {"used", total - available}}},
                 {"swap", data::Dict{{"total", swap},
                                     {"free", free_swap},
                                     {"used", swap - free_swap},
                                     {"cached", megabytes("SwapCached")}}}});
}

void gather_firmware(data::Dict& facts) {
  const bool has_firmware = path_exists(std::string(firmware_folder));
  const auto value = [&](const char* name) {
    const std::string text = has_firmware ? firmware_value(name) : "";
    return text.empty() ? "NA" : text;
  };
  for (const char* name :
       {"bios_date", "bios_vendor", "bios_version", "board_asset_tag", "board_name", "board_serial",
        "board_vendor", "board_version", "chassis_asset_tag", "chassis_serial", "chassis_vendor",
        "chassis_version", "product_name", "product_serial", "product_uuid", "product_version"}) {
    facts.set(name, value(name));
  }
  facts.set("system_vendor", value("sys_vendor"));
  // By the numbers of SMBIOS.
  const std::vector<std::string> forms = split(
      "NA,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,"
      "Notebook,Hand Held,Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,"
      "Main Server Chassis,Expansion Chassis,Sub Chassis,Bus Expansion Chassis,Peripheral Chassis,"
      "RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA,Blade,"
      "Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC",
      ',');
  const auto form = static_cast<std::size_t>(leading_number(value("chassis_type")));
  facts.set("form_factor", form < forms.size() ? forms[form] : "Unknown");
}

/// Empty if this is none.
std::string kind_of_container() {
  for (const std::string& variable : split(read_if_possible("/proc/1/environ"), '\0')) {
    if (variable == "container=lxc") return "lxc";
    if (variable == "container=podman") return "podman";
  }
  if (path_exists("/.dockerenv")) return "docker";
  const std::string groups = read_if_possible("/proc/1/cgroup");
  for (const char* kind : {"docker", "lxc", "containerd"}) {
    if (groups.find(fmt::format("/{}", kind)) != groups.npos) return kind;
  }
  if (path_exists("/run/.containerenv")) return "podman";
  if (path_exists("/proc/vz") && !path_exists("/proc/bc")) return "openvz";
  return value_in("/run/systemd/container");
}

/// Empty if this is none.
std::string kind_of_virtual_machine() {
  constexpr auto signs = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"OpenStack", "openstack"},
       {"oVirt", "oVirt"},
       {"RHEV", "RHEV"},
       {"KubeVirt", "KubeVirt"},
       {"VMware", "VMware"},
       {"VirtualBox", "virtualbox"},
       {"Parallels", "parallels"},
       {"Virtual Machine", "VirtualPC"},
       {"Xen", "xen"},
       {"KVM", "kvm"},
       {"QEMU", "kvm"},
       {"Bochs", "kvm"},
       {"Amazon EC2", "kvm"},
       {"DigitalOcean", "kvm"},
       {"Google", "kvm"},
       {"Hetzner", "kvm"},
       {"Linode", "kvm"},
       {"Nutanix", "kvm"},
       {"Scaleway", "kvm"}});
  const std::string maker = firmware_value("sys_vendor") + ' ' + firmware_value("product_name");
  for (const auto& [sign, kind] : signs) {
    if (maker.find(sign) != maker.npos) return std::string(kind);
  }
  if (path_exists("/proc/xen")) return "xen";
  const std::string clocks =
      value_in("/sys/devices/system/clocksource/clocksource0/available_clocksource");
  return clocks.find("kvm-clock") != clocks.npos ? "kvm" : "";
}

}  // namespace

void gather_hardware(Context& context, data::Dict& facts) {
  gather_processors(facts);
  gather_memory(facts);
  gather_firmware(facts);
  facts.set("uptime_seconds", leading_number(value_in("/proc/uptime")));
  gather_disks_and_mounts(context, facts);
}

void gather_virtualization(Context& /*context*/, data::Dict& facts) {
  data::List as_guest;
  if (const std::string kind = kind_of_container(); !kind.empty()) as_guest = {kind, "container"};
  if (const std::string kind = kind_of_virtual_machine(); !kind.empty())
    as_guest.emplace_back(kind);
  data::List as_host;
  if (path_exists("/dev/kvm")) as_host.emplace_back("kvm");
  if (path_exists("/dev/vboxdrv")) as_host.emplace_back("virtualbox");

  const data::List& kinds = as_guest.empty() ? as_host : as_guest;
  const char* role = as_guest.empty() ? "host" : "guest";
  facts.update({{"virtualization_type", kinds.empty() ? data::Value("NA") : kinds.front()},
                {"virtualization_role", kinds.empty() ? "NA" : role},
                {"virtualization_tech_guest", as_guest},
                {"virtualization_tech_host", as_host}});
}

}  // namespace drover::modules
