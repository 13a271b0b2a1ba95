#include <mntent.h>
#include <sys/statvfs.h>

#include <array>
#include <memory>

#include "modules/facts/facts.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

/// For each of "ids", "labels", "masters" and "uuids": the lists of them, by device.
data::Dict links_to_devices(const std::vector<std::string>& devices) {
  data::Dict links;
  const auto add = [&](const char* kind, const std::string& device, const std::string& name) {
    data::Dict& by_device = links.get(kind).as_dict();
    if (!by_device.contains(device)) by_device.set(device, data::List());
    by_device.get(device).as_list().emplace_back(name);
  };
  for (const auto& [kind, folder] :
       {std::pair{"ids", "/dev/disk/by-id/"}, std::pair{"labels", "/dev/disk/by-label/"},
        std::pair{"uuids", "/dev/disk/by-uuid/"}}) {
    links.set(kind, data::Dict());
    for (const std::string& name : names_if_any(folder)) {
      add(kind, base_name(link_target(folder + name)), name);
    }
  }
  links.set("masters", data::Dict());
  for (const std::string& master : devices) {
    if (!master.starts_with("dm-") && !master.starts_with("md")) continue;
    for (const std::string& device : names_if_any("/sys/block/" + master + "/slaves")) {
      add("masters", device, master);
    }
  }
  return links;
}

data::Value first_uuid(const data::Dict& links, const std::string& device) {
  const data::Value* uuids = links.get("uuids").find(device);
  return uuids != nullptr ? uuids->as_list().front() : data::Value();
}

std::string readable_size(double bytes) {
  constexpr std::array units{"Bytes", "KB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.2f} {}", bytes, units.at(unit));
}

/// What a disk and a partition both have.
data::Dict describe_extent(const std::string& folder, const data::Dict& links) {
  const std::string name = base_name(folder);
  data::Dict own_links;
  for (const auto& [kind, by_device] : links) {
    const data::Value* found = by_device.find(name);
    own_links.set(kind, found != nullptr ? *found : data::List());
  }
  data::List holders;
  for (const data::Value& master : own_links.get("masters").as_list()) {
    const std::string mapped = value_in("/sys/block/" + master.as_string() + "/dm/name");
    holders.push_back(mapped.empty() ? master : mapped);
  }
  // The kernel counts in these, whatever the disk's own sectors are.
  constexpr double sector = 512;
  const std::int64_t sectors = leading_number(value_in(folder + "/size"));
  return {{"sectors", sectors},
          {"size", readable_size(static_cast<double>(sectors) * sector)},
          {"holders", std::move(holders)},
          {"links", std::move(own_links)}};
}

data::Dict describe_partitions(const std::string& folder, const data::Dict& links,
                               const std::string& sector_size) {
  data::Dict partitions;
  for (const std::string& name : names_in(folder)) {
    if (!name.starts_with(base_name(folder))) continue;
    data::Dict partition = describe_extent(join_path(folder, name), links);
    partition.update({{"start", value_in(join_path(folder, name) + "/start")},
                      {"sectorsize", leading_number(sector_size)},
                      {"uuid", first_uuid(links, name)}});
    partitions.set(name, std::move(partition));
  }
  return partitions;
}

data::Dict describe_disk(const std::string& name, const data::Dict& links) {
  const std::string folder = "/sys/block/" + name;
  data::Dict disk = describe_extent(folder, links);
  const bool has_hardware = path_exists(folder + "/device");
  for (const char* field : {"vendor", "model", "sas_address", "sas_device_handle"}) {
    const std::string value = has_hardware ? value_in(folder + "/device/" + field) : "";
    disk.set(field, value.empty() ? data::Value() : value);
  }
  if (const auto serial = has_hardware ? value_in(folder + "/device/serial") : "";
      !serial.empty()) {
    disk.set("serial", serial);
  }
  const std::string schedulers = value_in(folder + "/queue/scheduler");
  const std::size_t chosen = schedulers.find('[') + 1;
  const std::string sector_size = value_in(folder + "/queue/logical_block_size");
  const bool is_empty = disk.get("sectors") == data::Value(0);
  disk.update(
      {{"virtual", 1},
       {"host", ""},
       {"removable", value_in(folder + "/removable")},
       {"rotational", value_in(folder + "/queue/rotational")},
       {"support_discard", value_in(folder + "/queue/discard_granularity")},
       {"sectorsize", sector_size},
       {"scheduler_mode",
        chosen == 0 ? "" : schedulers.substr(chosen, schedulers.find(']') - chosen)},
       {"partitions", is_empty ? data::Dict() : describe_partitions(folder, links, sector_size)}});
  return disk;
}

data::Dict space_at(const std::string& mount) {
  struct statvfs space{};
  if (statvfs(mount.c_str(), &space) != 0) return {};
  return {{"size_total", space.f_frsize * space.f_blocks},
          {"size_available", space.f_frsize * space.f_bavail},
          {"block_size", space.f_bsize},
          {"block_total", space.f_blocks},
          {"block_available", space.f_bavail},
          {"block_used", space.f_blocks - space.f_bavail},
          {"inode_total", space.f_files},
          {"inode_available", space.f_favail},
          {"inode_used", space.f_files - space.f_favail}};
}

/// A server that has gone makes `statvfs` hang.
data::Dict space_at_remote(Context& context, const std::string& mount) {
  const auto space =
      compute_in_child([&] { return space_at(mount); }, context.args.integer("gather_timeout"));
  if (!space) context.warnings.emplace_back(fmt::format("the mount {} does not answer", mount));
  return space.value_or(data::Dict());
}

data::List describe_mounts(Context& context, const data::Dict& links) {
  data::List mounts;
  const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent("/proc/self/mounts", "re"),
                                                    endmntent);
  while (const mntent* entry = table ? getmntent(table.get()) : nullptr) {
    const std::string device = entry->mnt_fsname;
    const std::string path = entry->mnt_dir;
    if (!device.starts_with('/') && device.find(":/") == device.npos) continue;
    data::Dict mount{{"mount", path},
                     {"device", device},
                     {"fstype", std::string(entry->mnt_type)},
                     {"options", std::string(entry->mnt_opts)},
                     {"dump", entry->mnt_freq},
                     {"passno", entry->mnt_passno}};
    const bool is_disk = device.starts_with("/dev/");
    mount.update(is_disk ? space_at(path) : space_at_remote(context, path));
    const data::Value uuid = is_disk ? first_uuid(links, base_name(real_path(device))) : nullptr;
    mount.set("uuid", uuid.is_none() ? data::Value("N/A") : uuid);
    mounts.emplace_back(std::move(mount));
  }
  return mounts;
}

}  // namespace

void gather_disks_and_mounts(Context& context, data::Dict& facts) {
  const std::vector<std::string> names = names_if_any("/sys/block");
  const data::Dict links = links_to_devices(names);
  facts.set("mounts", describe_mounts(context, links));
  data::Dict disks;
  for (const std::string& name : names) disks.set(name, describe_disk(name, links));
  facts.update({{"devices", std::move(disks)}, {"device_links", links}});
}

void gather_iscsi(Context& /*context*/, data::Dict& facts) {
  facts.set("iscsi_iqn",
            settings_in(read_if_possible("/etc/iscsi/initiatorname.iscsi"))["InitiatorName"]);
}

void gather_nvme(Context& /*context*/, data::Dict& facts) {
  facts.set("hostnqn", value_in("/etc/nvme/hostnqn"));
}

void gather_fibre_channel(Context& /*context*/, data::Dict& facts) {
  data::List ports;
  for (const std::string& host : names_if_any("/sys/class/fc_host")) {
    const std::string name = value_in("/sys/class/fc_host/" + host + "/port_name");
    if (name.starts_with("0x")) ports.emplace_back(name.substr(2));
  }
  facts.set("fibre_channel_wwn", std::move(ports));
}

}  // namespace drover::modules
