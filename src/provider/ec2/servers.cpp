#include "provider/ec2/servers.hpp"

#include "base/digest.hpp"

namespace drover::provider::ec2 {
namespace {

constexpr const char* no_such_instance = "InvalidInstanceID.NotFound";

Server read_server(pugi::xml_node item) {
  Server server{.id = item.child_value("instanceId"),
                .owner = owner_of(item),
                .state = item.child("instanceState").child_value("name"),
                .reason = item.child("stateReason").child_value("message"),
                .client_token = item.child_value("clientToken"),
                .addresses = {.private_address = item.child_value("privateIpAddress"),
                              .public_address = item.child_value("ipAddress")}};
  if (is_plain_name(server.id)) return server;
  throw Error(ErrorKind::failed, "EC2 gave an instance the id '{}'", valid_utf8(server.id));
}

/// Has cloud-init make an account for drover, whatever the image calls its own. Anyone on the
/// instance can read this, so it holds no secret.
std::string user_data(const std::string& user, const std::string& public_key) {
  const JsonObject account{{"name", user},
                           {"shell", "/bin/sh"},
                           {"sudo", "ALL=(ALL) NOPASSWD:ALL"},
                           {"ssh_authorized_keys", JsonArray(1, Json(public_key))}};
  return fmt::format("#cloud-config\n{}\n",
                     dump_json(JsonObject{{"users", JsonArray{"default", account}}}));
}

void add_network(Parameters& parameters, const Settings& settings, const Order& order) {
  // A public address can be asked for only on an interface, which then has the subnet and groups.
  const std::string holder = settings.subnet.empty() ? "" : "NetworkInterface.1.";
  for (std::size_t index = 0; index < order.groups.size(); ++index) {
    parameters[fmt::format("{}SecurityGroupId.{}", holder, index + 1)] = order.groups[index];
  }
  if (settings.subnet.empty()) return;
  parameters[holder + "DeviceIndex"] = "0";
  parameters[holder + "SubnetId"] = settings.subnet;
  parameters[holder + "DeleteOnTermination"] = "true";
  if (!settings.uses_private_addresses) parameters[holder + "AssociatePublicIpAddress"] = "true";
}

Parameters parameters_for(const Settings& settings, const Order& order) {
  Parameters parameters{{"ClientToken", order.client_token},
                        {"MinCount", "1"},
                        {"MaxCount", "1"},
                        {"ImageId", order.image.id},
                        {"InstanceType", order.type},
                        {"UserData", to_base64(user_data(settings.user, order.public_key))},
                        {"MetadataOptions.HttpTokens", "required"},
                        {"BlockDeviceMapping.1.DeviceName", order.image.root_device},
                        {"BlockDeviceMapping.1.Ebs.DeleteOnTermination", "true"},
                        {"BlockDeviceMapping.1.Ebs.VolumeType", "gp3"},
                        {"BlockDeviceMapping.1.Ebs.VolumeSize", std::to_string(order.root_size)}};
  add_network(parameters, settings, order);
  return with_tags(parameters, {"instance", "volume"}, tags_for(order.owner));
}

}  // namespace

Task<std::vector<Server>> list_servers(Api& api, Owner owner) {
  std::vector<Server> servers;
  co_await api.list("DescribeInstances", with_filters({{"MaxResults", "1000"}}, filters_for(owner)),
                    "reservationSet", [&](pugi::xml_node reservation) {
                      for (const pugi::xml_node item : reservation.child("instancesSet")) {
                        if (covers(owner, owner_of(item))) servers.push_back(read_server(item));
                      }
                    });
  co_return servers;
}

Task<std::optional<Server>> find_server(Api& api, std::string id) {
  const Answer answer = co_await api.call("DescribeInstances", {{"InstanceId.1", id}},
                                          {no_such_instance, "InvalidInstanceID.Malformed"});
  const pugi::xml_node item =
      answer.root().first_element_by_path("reservationSet/item/instancesSet/item");
  if (item.empty()) co_return std::nullopt;
  co_return read_server(item);
}

Task<Server> run_server(Api& api, const Settings& settings, Order order) {
  constexpr const char* long_gone = "IdempotentInstanceTerminated";
  constexpr const char* other_order = "IdempotentParameterMismatch";
  const Parameters parameters = parameters_for(settings, order);
  std::set<std::string> expected{long_gone, other_order, "InvalidGroup.NotFound"};
  Answer answer;
  // One part of EC2 may list a new group that another does not know yet.
  const auto knows_the_groups = [&]() -> Task<bool> {
    answer = co_await api.call("RunInstances", parameters, expected);
    co_return answer.refusal != "InvalidGroup.NotFound";
  };
  if (!co_await api.poll(1min, knows_the_groups))
    throw error_of_refusal("RunInstances", answer, "");

  if (answer.refusal == long_gone) co_return Server{.state = "terminated"};
  if (answer.refusal == other_order) {
    throw Error(ErrorKind::already_exists,
                "its instance was launched, but EC2 does not list it yet");
  }
  co_return read_server(answer.root().child("instancesSet").child("item"));
}

Task<void> start_server(Api& api, std::string id) {
  co_await api.call("StartInstances", {{"InstanceId.1", id}}, {no_such_instance});
}

Task<void> terminate_server(Api& api, std::string id) {
  co_await api.call("TerminateInstances", {{"InstanceId.1", id}}, {no_such_instance});
}

}  // namespace drover::provider::ec2
