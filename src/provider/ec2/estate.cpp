#include "provider/ec2/estate.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace drover::provider::ec2 {
namespace {

/// To start or to end, as AWS's own tools allow.
constexpr Duration longest_transition = 10min;

/// For an ended instance's network interface to let go of its groups.
constexpr Duration longest_release = 2min;

bool is_group_id(const std::string& id) {
  return id.starts_with("sg-");
}

void check_instance_id(const std::string& id) {
  if (!is_plain_name(id)) throw Error(ErrorKind::invalid, "'{}' is not an instance's id", id);
}

}  // namespace

Estate::Estate(async::Clock& clock, Settings settings, ModelFolder folder, SharedFolder& shared,
               std::string model_uuid)
    : clock_(clock),
      settings_(std::move(settings)),
      folder_(std::move(folder)),
      shared_(shared),
      model_{.model = std::move(model_uuid)},
      api_(clock, [this] { return account(); }) {}

/// A model stays in its region, whatever the environment says at a later start.
Account Estate::account() const {
  Settings settings = settings_;
  if (const auto place = folder_.place()) settings.region = place->region;
  return find_account(settings, current_environment());
}

Task<async::Semaphore::Permit> Estate::turn_for(const Tag& tag) {
  return turns_.try_emplace(short_name(tag), 1).first->second.acquire();
}

std::string Estate::ssh_address(const Server& server) const {
  return settings_.uses_private_addresses ? server.addresses.private_address
                                          : server.addresses.public_address;
}

/// With another account's keys, everything would seem to be gone. So this goes with every
/// conclusion that is drawn from something missing.
Task<void> Estate::confirm_place() {
  const std::optional<ModelPlace> place = folder_.place();
  if (!place || co_await has_vpc(api_, place->vpc)) co_return;
  throw Error(ErrorKind::denied,
              "this model is in {} of {}, which the keys of {} do not show: use those of its "
              "account. If that VPC is gone for good, delete {}",
              place->vpc, place->region, account().key_origin, folder_.place_file().string());
}

Task<ModelPlace> Estate::settle() {
  co_await confirm_place();
  const auto turn = co_await turn_for({});
  if (const auto place = folder_.place()) co_return *place;
  const Network network = co_await find_network(api_, settings_);
  const ModelPlace place{account().region, network.vpc, network.zone};
  folder_.save(place);
  co_return place;
}

Task<void> Estate::learn_types() {
  const auto turn = co_await turn_for({});
  if (!types_.empty()) co_return;
  types_ = co_await find_types(api_, settings_, co_await find_network(api_, settings_));
}

Task<std::string> Estate::ensure_model_group(std::string vpc) {
  const Group group = co_await ensure_group(api_, model_, vpc);
  co_await correct_rules(api_, group, rules_of_model(group.id, settings_.ssh_from));
  co_return group.id;
}

Task<Server> Estate::launch(Tag tag, wire::Constraints constraints) {
  const auto turn = co_await turn_for(tag);
  const Owner owner{model_.model, tag};
  const ModelPlace place = co_await settle();
  co_await shared_.publish();
  const std::vector<Server> earlier = co_await list_servers(api_, owner);
  const auto alive = std::ranges::find(earlier, false, &Server::is_doomed);
  if (alive != earlier.end()) {
    const std::optional<Launch> saved = folder_.launch_for(tag);
    if (!saved || saved->instance != alive->id) {
      folder_.save(Launch{.machine = tag.machine,
                          .nonce = tag.nonce,
                          .client_token = alive->client_token,
                          .time = clock_.now(),
                          .instance = alive->id});
    }
    co_return co_await await_running(alive->id);
  }
  const Order order = co_await prepare_order(owner, constraints, place.vpc);
  co_return co_await await_running(co_await place_order(order, earlier));
}

Task<Order> Estate::prepare_order(Owner owner, wire::Constraints constraints, std::string vpc) {
  co_await learn_types();
  Order order{.owner = owner, .image = co_await find_image(api_, settings_, constraints.arch)};
  constraints.arch = order.image.arch;
  order.type = choose_type(types_, constraints).name;
  order.root_size = root_disk_size(constraints, order.image.root_size);
  {
    const auto turn = co_await turn_for({});
    order.public_key = co_await folder_.public_key();
  }
  order.groups.push_back(co_await ensure_model_group(vpc));
  order.groups.push_back((co_await ensure_group(api_, owner, vpc)).id);
  co_return order;
}

/// Keeps to the machine's client token until that one's instance is known to be over. `earlier`
/// are the machine's instances that EC2 lists, all of them doomed.
Task<std::string> Estate::place_order(Order order, std::vector<Server> earlier) {
  const Tag& tag = order.owner.tag;
  const std::optional<Launch> saved = folder_.launch_for(tag);
  const bool keeps_token =
      saved && std::ranges::count(earlier, saved->client_token, &Server::client_token) == 0;
  Launch launch{.machine = tag.machine,
                .nonce = tag.nonce,
                .client_token = keeps_token ? saved->client_token : SecureRandom().token(),
                .time = clock_.now()};
  folder_.save(launch);
  co_await shared_.publish();

  order.client_token = launch.client_token;
  auto outcome = co_await async::attempt(run_server(api_, settings_, order));
  if (outcome.failed_with(ErrorKind::already_exists) && saved) {
    // This request launched nothing. An older one did, whose instance is either new or long gone.
    if (is_recent(saved)) {
      folder_.save(*saved);
    } else {
      folder_.forget(tag);
    }
  }
  const Server& server = outcome.value();
  if (server.is_doomed()) {
    folder_.forget(tag);
    throw Error(ErrorKind::failed, "its instance has ended, so another will be launched");
  }
  launch.instance = server.id;
  folder_.save(launch);
  co_return server.id;
}

Task<Server> Estate::await_running(std::string id) {
  std::optional<Server> server;
  const auto is_ready = [&]() -> Task<bool> {
    server = co_await find_server(api_, id);
    if (!server) co_return false;
    if (server->is_doomed()) {
      throw Error(ErrorKind::failed, "EC2 ended instance {} as it started: {}", id,
                  server->reason.empty() ? "it gives no reason" : server->reason);
    }
    if (server->state == "stopped") co_await start_server(api_, id);
    co_return server->state == "running";
  };
  if (!co_await api_.poll(longest_transition, is_ready)) {
    throw Error(ErrorKind::timed_out, "instance {} is still {} after {}", id,
                server ? server->state : "not listed", format_duration(longest_transition));
  }
  const auto has_address = [&]() -> Task<bool> {
    if (ssh_address(*server).empty()) server = (co_await find_server(api_, id)).value_or(*server);
    co_return !ssh_address(*server).empty();
  };
  if (co_await api_.poll(30s, has_address)) co_return *server;
  throw Error(ErrorKind::failed,
              "instance {} has no {} IPv4 address: give it one, or bootstrap with other provider "
              "options subnet and connect-to",
              id, settings_.uses_private_addresses ? "private" : "public");
}

Task<Server> Estate::awaken(std::string id) {
  const Server server = co_await living(id);
  if (server.state == "running" && !ssh_address(server).empty()) co_return server;
  co_return co_await await_running(id);
}

bool Estate::is_recent(const std::optional<Launch>& launch) const {
  return launch && clock_.now() < launch->time + longest_lag.count();
}

Task<std::optional<Server>> Estate::look_up(std::string id) {
  check_instance_id(id);
  const std::optional<Server> server = co_await find_server(api_, id);
  if (!server) co_await confirm_place();
  co_return server;
}

Task<Server> Estate::living(std::string id) {
  std::optional<Server> server;
  const auto is_known = [&]() -> Task<bool> {
    server = co_await look_up(id);
    co_return server || !is_recent(folder_.launch_of(id));
  };
  co_await api_.poll(longest_lag, is_known);
  if (server && covers(model_, server->owner) && !server->is_doomed()) co_return *server;
  throw Error(ErrorKind::not_found, "this model has no instance {}", id);
}

/// One that is only stopped has its disk, and its owner may start it again.
Task<bool> Estate::has_ended(std::string id) {
  if (const std::optional<Server> server = co_await look_up(id)) co_return server->has_ended();
  const std::optional<Launch> launch = folder_.launch_of(id);
  co_return launch && !is_recent(launch);
}

Task<std::vector<Instance>> Estate::instances() {
  co_await confirm_place();
  const std::vector<Server> servers = co_await list_servers(api_, model_);
  std::vector<Instance> found;
  std::set<std::string> machines;
  for (const Server& server : servers) {
    if (server.has_ended()) continue;
    found.push_back({server.id, server.owner.tag, server.addresses});
    machines.insert(short_name(server.owner.tag));
  }
  for (const Group& group : co_await list_groups(api_, model_)) {
    if (group.owner == model_ || machines.contains(short_name(group.owner.tag))) continue;
    found.push_back({.id = group.id, .tag = group.owner.tag});
  }
  co_return found;
}

Task<void> Estate::admit(std::string id, Firewall firewall) {
  const Server server = co_await living(id);
  const auto turn = co_await turn_for(server.owner.tag);
  std::vector<Group> groups;
  const auto is_listed = [&]() -> Task<bool> {
    groups = co_await list_groups(api_, server.owner);
    co_return !groups.empty();
  };
  if (server.owner == model_ || !co_await api_.poll(30s, is_listed)) {
    throw Error(ErrorKind::failed,
                "instance {} has lost its security group {}, or their tags: replace the machine",
                id, resource_name(server.owner));
  }
  co_await correct_rules(api_, groups.front(), rules_admitting(firewall));
}

/// Nothing for what is not this model's.
Task<std::optional<Tag>> Estate::tag_of(std::string id) {
  if (is_group_id(id)) {
    for (const Group& group : co_await list_groups(api_, model_)) {
      if (group.id == id) co_return group.owner.tag;
    }
  } else if (const auto server = co_await find_server(api_, id)) {
    if (covers(model_, server->owner)) co_return server->owner.tag;
  }
  const std::optional<Launch> launch = folder_.launch_of(id);
  if (!launch) co_return std::nullopt;
  co_return Tag{launch->machine, launch->nonce};
}

Task<void> Estate::remove(std::string id) {
  check_instance_id(id);
  co_await confirm_place();
  const std::optional<Tag> tag = co_await tag_of(id);
  // The empty tag would mean the whole model.
  if (tag && *tag != Tag{}) {
    const auto turn = co_await turn_for(*tag);
    co_await clear_away({model_.model, *tag});
    folder_.forget(*tag);
  }
  fs::remove(folder_.host_key_file(id));
  co_await shared_.publish();
}

Task<void> Estate::remove_all() {
  co_await confirm_place();
  co_await clear_away(model_);
  folder_.remove();
  co_await shared_.publish();
}

Task<void> Estate::terminate_all(Owner owner) {
  std::vector<std::string> left;
  const auto have_ended = [&]() -> Task<bool> {
    left.clear();
    // One that cannot be terminated must not keep the others running.
    std::optional<Error> failure;
    for (const Server& server : co_await list_servers(api_, owner)) {
      if (!server.has_ended()) left.push_back(server.id);
      if (server.is_doomed()) continue;
      const auto outcome = co_await async::attempt(terminate_server(api_, server.id));
      if (!outcome.ok()) failure = outcome.error();
    }
    if (failure) throw Error(*failure);
    const bool none_is_left = left.empty();
    co_return none_is_left;
  };
  if (co_await api_.poll(longest_transition, have_ended)) co_return;
  throw Error(ErrorKind::timed_out, "EC2 has not terminated {} after {}", join(left, ", "),
              format_duration(longest_transition));
}

Task<void> Estate::clear_away(Owner owner) {
  std::vector<std::string> in_use;
  const auto is_clear = [&]() -> Task<bool> {
    co_await terminate_all(owner);
    in_use.clear();
    for (const Group& group : co_await list_groups(api_, owner)) {
      if (!co_await delete_group(api_, group.id)) in_use.push_back(group.id);
    }
    const bool all_are_deleted = in_use.empty();
    co_return all_are_deleted;
  };
  if (co_await api_.poll(longest_release, is_clear)) co_return;
  throw Error(ErrorKind::refused,
              "something that is not this model's still uses the security group {}: take it off "
              "that network interface, or out of that group's rules",
              join(in_use, ", "));
}

}  // namespace drover::provider::ec2
