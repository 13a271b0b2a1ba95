#include "provider/ec2/offers.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "base/sorting.hpp"

namespace drover::provider::ec2 {
namespace {

/// The account from which Debian publishes its images.
constexpr const char* debian_account = "136693071363";

/// Empty for one that drover has no agent for.
std::string arch_named(std::string_view name) {
  if (name == "x86_64") return "amd64";
  return name == "arm64" ? "arm64" : "";
}

Image read_image(pugi::xml_node item) {
  Image image{.id = item.child_value("imageId"),
              .arch = arch_named(item.child_value("architecture")),
              .root_device = item.child_value("rootDeviceName")};
  for (const pugi::xml_node device : item.child("blockDeviceMapping").children("item")) {
    if (device.child_value("deviceName") != image.root_device) continue;
    image.root_size = device.child("ebs").child("volumeSize").text().as_llong();
  }
  return image;
}

Task<Image> newest_debian(Api& api, std::string arch) {
  std::map<std::string, Image> by_date;
  const Filters filters{{"name", {fmt::format("debian-12-{}-2*", arch)}}, {"state", {"available"}}};
  co_await api.list(
      "DescribeImages", with_filters({{"Owner.1", debian_account}}, filters), "imagesSet",
      [&](pugi::xml_node item) { by_date[item.child_value("creationDate")] = read_image(item); });
  if (!by_date.empty()) co_return by_date.rbegin()->second;
  throw Error(
      ErrorKind::invalid,
      "EC2 lists no image of Debian 12 for {} here: name one with the provider option image", arch);
}

InstanceType read_type(pugi::xml_node item) {
  InstanceType type{.name = item.child_value("instanceType"),
                    .cores = item.child("vCpuInfo").child("defaultVCpus").text().as_llong(),
                    .memory_mb = item.child("memoryInfo").child("sizeInMiB").text().as_llong()};
  for (const pugi::xml_node arch : item.child("processorInfo").child("supportedArchitectures")) {
    if (type.arch.empty()) type.arch = arch_named(arch.child_value());
  }
  return type;
}

Task<std::set<std::string>> types_offered_in(Api& api, std::string zone) {
  std::set<std::string> names;
  const Parameters parameters{{"LocationType", "availability-zone"}, {"MaxResults", "1000"}};
  co_await api.list("DescribeInstanceTypeOfferings",
                    with_filters(parameters, {{"location", {zone}}}), "instanceTypeOfferingSet",
                    [&](pugi::xml_node item) { names.insert(item.child_value("instanceType")); });
  co_return names;
}

}  // namespace

Task<Network> find_network(Api& api, const Settings& settings) {
  if (!settings.subnet.empty()) {
    const Answer answer = co_await api.call("DescribeSubnets", {{"SubnetId.1", settings.subnet}},
                                            {"InvalidSubnetID.NotFound"});
    if (const pugi::xml_node subnet = answer.root().child("subnetSet").child("item")) {
      co_return Network{subnet.child_value("vpcId"), subnet.child_value("availabilityZone")};
    }
    throw Error(ErrorKind::invalid,
                "there is no subnet {}: the provider option subnet takes an id of this account and "
                "region",
                settings.subnet);
  }
  Network network;
  co_await api.list("DescribeVpcs", with_filters({}, {{"is-default", {"true"}}}), "vpcSet",
                    [&](pugi::xml_node item) { network.vpc = item.child_value("vpcId"); });
  if (!network.vpc.empty()) co_return network;
  throw Error(ErrorKind::invalid,
              "the region has no default VPC: name a subnet with the provider option subnet");
}

Task<bool> has_vpc(Api& api, std::string vpc) {
  const Answer answer =
      co_await api.call("DescribeVpcs", {{"VpcId.1", vpc}}, {"InvalidVpcID.NotFound"});
  co_return !answer.root().child("vpcSet").child("item").empty();
}

Task<Image> image_with_id(Api& api, std::string id) {
  const Answer answer = co_await api.call(
      "DescribeImages", {{"ImageId.1", id}},
      {"InvalidAMIID.NotFound", "InvalidAMIID.Unavailable", "InvalidAMIID.Malformed"});
  const pugi::xml_node item = answer.root().child("imagesSet").child("item");
  if (item.empty()) {
    throw Error(ErrorKind::invalid,
                "there is no image {}: the provider option image takes an id of this region", id);
  }
  const Image image = read_image(item);
  if (image.arch.empty() || to_lower(item.child_value("platform")) == "windows" ||
      std::string_view(item.child_value("rootDeviceType")) != "ebs") {
    throw Error(ErrorKind::invalid,
                "the image {} will not do: it must be Linux for amd64 or arm64, on an EBS disk",
                id);
  }
  co_return image;
}

Task<Image> find_image(Api& api, const Settings& settings, std::string arch) {
  if (settings.images.empty()) co_return co_await newest_debian(api, arch.empty() ? "amd64" : arch);
  for (const std::string& id : settings.images) {
    const Image image = co_await image_with_id(api, id);
    if (arch.empty() || image.arch == arch) co_return image;
  }
  throw Error(ErrorKind::refused,
              "no machine meets the constraint arch={}: the provider option image names no image "
              "for it",
              arch);
}

Task<std::vector<InstanceType>> find_types(Api& api, const Settings& settings, Network network) {
  const std::vector<std::string>& patterns = settings.instance_types;
  std::vector<InstanceType> types;
  co_await api.list(
      "DescribeInstanceTypes", with_filters({{"MaxResults", "100"}}, {{"instance-type", patterns}}),
      "instanceTypeSet", [&](pugi::xml_node item) { types.push_back(read_type(item)); });
  std::erase_if(types, [](const InstanceType& type) { return type.arch.empty(); });
  if (!network.zone.empty()) {
    const std::set<std::string> offered = co_await types_offered_in(api, network.zone);
    std::erase_if(types, [&](const InstanceType& type) { return !offered.contains(type.name); });
  }
  if (types.empty()) {
    throw Error(ErrorKind::invalid,
                "EC2 offers none of {} here: name others with the provider option instance-types",
                join(patterns, ", "));
  }

  // By name, `metal` comes after the size that equals it.
  sort_stably(types, [&](const InstanceType& type) {
    const auto pattern = std::ranges::find_if(patterns, [&](const std::string& each) {
      return fnmatch(each.c_str(), type.name.c_str(), 0) == 0;
    });
    return std::pair(pattern - patterns.begin(), type.name);
  });
  co_return types;
}

}  // namespace drover::provider::ec2
