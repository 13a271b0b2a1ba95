#include "provider/lxd/lxd_creation.hpp"

#include <algorithm>

#include "provider/hardware.hpp"
#include "provider/lxd/lxd_container.hpp"

namespace drover::provider {
namespace {

struct LxdEnvironment {
  std::string kernel_architecture;
  bool server_clustered = false;
};
DROVER_FIELDS(LxdEnvironment, kernel_architecture, server_clustered)

struct LxdServer {
  LxdEnvironment environment;
};
DROVER_FIELDS(LxdServer, environment)

struct LxdAmount {
  std::int64_t total = 0;
};
DROVER_FIELDS(LxdAmount, total)

struct LxdResources {
  LxdAmount cpu;
  LxdAmount memory;  ///< In bytes.
};
DROVER_FIELDS(LxdResources, cpu, memory)

struct LxdProfile {
  LxdDevices devices;
};
DROVER_FIELDS(LxdProfile, devices)

Task<JsonObject> lxd_image_source(LxdClient& lxd) {
  const LxdImage& image = lxd.settings().image;
  if (!image.server.empty()) {
    co_return JsonObject{{"type", "image"},
                         {"mode", "pull"},
                         {"alias", image.name},
                         {"server", image.server},
                         {"protocol", image.protocol},
                         {"certificate", image.certificate}};
  }
  const std::string doing = "find the image " + image.name;
  const std::string name = async::percent_encoded(image.name);
  if (co_await lxd.find(doing, "/1.0/images/aliases/" + name)) {
    co_return JsonObject{{"type", "image"}, {"alias", image.name}};
  }
  const bool is_hex = name.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (is_hex && co_await lxd.find(doing, "/1.0/images/" + name)) {
    co_return JsonObject{{"type", "image"}, {"fingerprint", image.name}};
  }
  throw Error(ErrorKind::invalid,
              "LXD's project {} has no image '{}'; `lxc image list` shows those that it has",
              lxd.settings().project, image.name);
}

/// The profiles' root disk, by its device's name. Throws if they lack that, or a network.
Task<std::pair<std::string, LxdConfig>> lxd_root_disk(LxdClient& lxd) {
  const LxdSettings& settings = lxd.settings();
  LxdDevices devices;
  for (const std::string& name : settings.profiles) {
    const auto profile =
        co_await lxd.find("read a profile", "/1.0/profiles/" + async::percent_encoded(name));
    if (!profile) {
      throw Error(
          ErrorKind::invalid,
          "LXD's project {} has no profile '{}'; `lxc profile list` shows those that it has",
          settings.project, name);
    }
    for (const auto& [key, device] : from_json<LxdProfile>(*profile).devices) devices[key] = device;
  }
  const auto lacking = [&](const char* what) {
    return Error(ErrorKind::invalid,
                 "LXD's project {} has no {} in the profiles that machines get ({}); run `lxd "
                 "init`, or add one with `lxc profile device add`",
                 settings.project, what, join(settings.profiles, ", "));
  };
  const auto root = std::ranges::find_if(devices, [](const auto& named) {
    LxdConfig device = named.second;
    return device["type"] == "disk" && device["path"] == "/";
  });
  if (root == devices.end()) throw lacking("root disk");
  if (lxd_interfaces_of({.expanded_devices = devices}).empty()) throw lacking("network device");
  co_return *root;
}

/// LXD would accept a limit that is more than its host has, but a constraint is a least.
Task<void> check_lxd_host_meets(LxdClient& lxd, wire::Constraints wanted) {
  if (wanted.arch.empty() && wanted.cores == 0 && wanted.memory_mb == 0) co_return;
  const auto server = from_json<LxdServer>(co_await lxd.get("describe itself", "/1.0"));
  if (server.environment.server_clustered) co_return;  // Any member may get the container.
  const auto resources =
      from_json<LxdResources>(co_await lxd.get("describe its host", "/1.0/resources"));
  const wire::Constraints host{
      .arch = architecture_from_lxd(server.environment.kernel_architecture),
      .cores = resources.cpu.total,
      .memory_mb = resources.memory.total / (1 << 20)};
  wire::Constraints of_host = wanted;
  of_host.disk_mb = 0;  // The disk comes from a storage pool, of which the resources say nothing.
  if (meets_constraints(host, of_host)) co_return;
  throw Error(ErrorKind::refused, "no container meets the constraints {}: LXD's host has {}",
              wire::to_string(wanted), wire::to_string(host));
}

}  // namespace

Task<void> check_lxd_is_ready(LxdClient& lxd) {
  const std::string& project = lxd.settings().project;
  if (!co_await lxd.find("read a project", "/1.0/projects/" + async::percent_encoded(project))) {
    throw Error(ErrorKind::invalid, "LXD has no project '{}'; `lxc project create` makes one",
                project);
  }
  co_await lxd_root_disk(lxd);
  co_await lxd_image_source(lxd);
}

Task<void> create_lxd_container(LxdClient& lxd, std::string model_uuid, Tag tag,
                                wire::Constraints constraints) {
  co_await check_lxd_host_meets(lxd, constraints);
  auto [disk_name, disk] = co_await lxd_root_disk(lxd);
  LxdDevices devices;
  if (constraints.disk_mb > 0) {
    disk["size"] = fmt::format("{}MiB", constraints.disk_mb);
    devices[disk_name] = disk;
  }
  const JsonObject source = co_await lxd_image_source(lxd);
  const std::string name = lxd_name_of(model_uuid, tag);
  const JsonObject request{{"name", name},
                           {"type", "container"},
                           {"source", source},
                           {"profiles", to_json(lxd.settings().profiles)},
                           {"config", to_json(lxd_config_of(model_uuid, tag, constraints))},
                           {"devices", to_json(devices)}};
  co_await lxd.change("create " + name, "POST", "/1.0/instances", request);
}

std::string architecture_from_lxd(const std::string& name) {
  if (name == "x86_64") return "amd64";
  return name == "aarch64" ? "arm64" : name;
}

}  // namespace drover::provider
