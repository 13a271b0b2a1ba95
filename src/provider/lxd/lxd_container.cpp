#include "provider/lxd/lxd_container.hpp"

#include "base/digest.hpp"

namespace drover::provider {
namespace {

constexpr const char* lxd_model_key = "user.drover.model";
constexpr const char* lxd_machine_key = "user.drover.machine";
constexpr const char* lxd_nonce_key = "user.drover.nonce";

struct LxdAddress {
  std::string family;
  std::string scope;
  std::string address;
};
DROVER_FIELDS(LxdAddress, family, scope, address)

struct LxdInterface {
  std::vector<LxdAddress> addresses;
};
DROVER_FIELDS(LxdInterface, addresses)

struct LxdState {
  std::map<std::string, LxdInterface> network;
};
DROVER_FIELDS(LxdState, network)

}  // namespace

std::string lxd_name_prefix(const std::string& model_uuid) {
  return fmt::format("drover-{}-", model_uuid.substr(0, 6));
}

std::string lxd_name_of(const std::string& model_uuid, const Tag& tag) {
  return fmt::format("{}{}-{}", lxd_name_prefix(model_uuid), tag.machine,
                     sha256(model_uuid + " " + tag.nonce).substr(0, 8));
}

LxdConfig lxd_config_of(const std::string& model_uuid, const Tag& tag,
                        const wire::Constraints& constraints) {
  LxdConfig config{{lxd_model_key, model_uuid},
                   {lxd_machine_key, tag.machine},
                   {lxd_nonce_key, tag.nonce},
                   {"boot.autostart", "true"}};
  if (constraints.cores > 0) config["limits.cpu"] = std::to_string(constraints.cores);
  if (constraints.memory_mb > 0) {
    config["limits.memory"] = fmt::format("{}MiB", constraints.memory_mb);
  }
  return config;
}

std::optional<Tag> lxd_tag_of(const std::string& model_uuid, LxdContainer container) {
  Tag tag{container.config[lxd_machine_key], container.config[lxd_nonce_key]};
  if (container.config[lxd_model_key] != model_uuid) return std::nullopt;
  if (container.name != lxd_name_of(model_uuid, tag)) return std::nullopt;
  return tag;
}

std::vector<std::string> lxd_interfaces_of(LxdContainer container) {
  std::vector<std::string> names;
  for (auto& [key, device] : container.expanded_devices) {
    if (device["type"] != "nic") continue;
    names.push_back(device["name"].empty() ? container.config["volatile." + key + ".name"]
                                           : device["name"]);
  }
  std::ranges::sort(names, NaturalOrder{});
  return names;
}

std::string lxd_address_of(const LxdContainer& container, const Json& state) {
  auto network = from_json<LxdState>(state).network;
  for (const std::string& interface : lxd_interfaces_of(container)) {
    for (const LxdAddress& held : network[interface].addresses) {
      if (held.family == "inet" && held.scope == "global") return held.address;
    }
  }
  return "";
}

}  // namespace drover::provider
