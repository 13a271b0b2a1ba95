#include "provider/ec2/ec2_provider.hpp"

#include "base/log.hpp"
#include "provider/ec2/estate.hpp"
#include "provider/server/server_agent.hpp"
#include "provider/server/ssh_server.hpp"
#include "wire/names.hpp"

namespace drover::provider::ec2 {
namespace {

constexpr Duration address_check_interval = 1min;

class Ec2Provider final : public Provider {
 public:
  Ec2Provider(const Site& site, const std::string& model_uuid)
      : site_(site),
        settings_(read_settings(site.options)),
        folder_(fs::absolute(site.machines_folder) / model_uuid),
        shared_(site, model_uuid),
        estate_(site.clock, settings_, folder_, shared_, model_uuid),
        routes_(site_) {}

  Task<void> catch_up() override { return shared_.catch_up(); }

  Task<void> run() override { return async::race(routes_.run(), keep_informed()); }

  Guard guard() const override { return Guard::own; }

  std::string caveat() const override {
    if (!settings_.ssh_from.contains("0.0.0.0/0")) return "";
    return "SSH on this model's machines answers any address; the provider option ssh-from narrows "
           "that";
  }

  void check_constraints(const wire::Constraints& constraints) const override {
    check_within_reach(constraints);
    if (!estate_.known_types().empty()) choose_type(estate_.known_types(), constraints);
  }

  Task<bool> has_ended(std::string instance) override { return estate_.has_ended(instance); }

  Task<void> revive(std::string instance) override {
    const Server server = co_await estate_.awaken(instance);
    const auto route = co_await async::attempt(open_route(server));
    if (!route.ok()) throw with_advice(route.error(), instance);
  }

  Task<Instance> start_instance(Tag tag, Demand demand) override {
    if (!wire::is_machine_id(tag.machine)) {
      throw Error(ErrorKind::invalid, "'{}' is not a machine's number", tag.machine);
    }
    if (!demand.placement.empty()) {
      throw Error(ErrorKind::refused, "only a pool has hosts and groups such as '{}' to place on",
                  demand.placement);
    }
    const Server server = co_await estate_.launch(tag, demand.constraints);
    co_await shared_.publish();
    co_return Instance{server.id, tag, server.addresses};
  }

  Task<void> stop_instance(std::string instance) override {
    co_await close_route(instance);
    co_await estate_.remove(instance);
  }

  Task<std::vector<Instance>> instances() override { return estate_.instances(); }

  Task<void> install_agent(std::string instance, wire::AgentConfig config) override {
    const Server server = co_await estate_.awaken(instance);
    const auto machine = reach_as_root(target_of(server));
    // One attempt, so that the machine's status tells why it is waited for.
    const auto connection = co_await async::attempt(machine->connect());
    co_await shared_.publish();  // Its host key, before it is trusted with a secret.
    if (!connection.ok()) throw with_advice(connection.error(), instance);
    config.controller = co_await open_route(server);
    co_await install_server_agent(site_, *machine, config);
  }

  Task<void> set_firewall(std::string instance, Firewall firewall) override {
    return estate_.admit(std::move(instance), std::move(firewall));
  }

  Task<void> destroy() override {
    for (const std::string& instance : keys_of(reached_at_)) co_await close_route(instance);
    co_await estate_.remove_all();
  }

 private:
  remote::SshTarget target_of(const Server& server) const {
    return folder_.ssh_target(settings_, server.id, estate_.ssh_address(server));
  }

  Error with_advice(const Error& error, const std::string& instance) const {
    if (error.message().find("HOST IDENTIFICATION HAS CHANGED") != std::string::npos) {
      return Error(ErrorKind::denied,
                   "the host key of instance {} has changed, so it is not trusted. If you changed "
                   "it, delete {}",
                   instance, folder_.host_key_file(instance).string());
    }
    if (error.kind() != ErrorKind::disconnected) return error;
    return Error(error.kind(),
                 "{} (if instance {} is not just booting, check the provider options ssh-from, "
                 "connect-to and image)",
                 error.message(), instance);
  }

  Task<std::string> open_route(Server server) {
    folder_.note_address(server.owner.tag, server.id, estate_.ssh_address(server));
    co_await shared_.publish();
    co_return co_await route_to(server.id, estate_.ssh_address(server));
  }

  Task<std::string> route_to(std::string instance, std::string address) {
    reached_at_[instance] = address;
    co_return co_await routes_.open(instance, folder_.ssh_target(settings_, instance, address));
  }

  Task<void> close_route(std::string instance) {
    reached_at_.erase(instance);
    co_await routes_.close(instance);
  }

  template <typename T>
  static Task<void> logging_failure(Task<T> task) {
    const auto outcome = co_await async::attempt(std::move(task));
    if (!outcome.ok()) log_warning("{}", outcome.error().message());
  }

  Task<void> keep_informed() {
    std::vector<Task<void>> beginnings;
    beginnings.push_back(logging_failure(resume_routes()));
    beginnings.push_back(logging_failure(estate_.learn_types()));
    co_await async::run_all(std::move(beginnings));
    for (;;) {
      co_await site_.clock.sleep(address_check_interval);
      co_await logging_failure(follow_addresses());
    }
  }

  /// Agents are to reach a restarted controller even if its AWS keys have run out. An address that
  /// has gone to somebody else does no harm, since the host key is known.
  Task<void> resume_routes() {
    std::vector<Task<void>> openings;
    for (const Launch& launch : folder_.launches()) {
      if (launch.address.empty() || reached_at_.contains(launch.instance)) continue;
      if (!fs::exists(folder_.host_key_file(launch.instance))) continue;
      openings.push_back(logging_failure(route_to(launch.instance, launch.address)));
    }
    co_await async::run_all(std::move(openings));
  }

  /// An instance that is stopped and started again gets another public address.
  Task<void> follow_addresses() {
    if (reached_at_.empty()) co_return;
    std::map<std::string, std::string> unlisted = reached_at_;
    for (const Instance& instance : co_await estate_.instances()) {
      const Server server{
          .id = instance.id, .owner = {.tag = instance.tag}, .addresses = instance.addresses};
      unlisted.erase(server.id);
      const std::string address = estate_.ssh_address(server);
      const auto known = reached_at_.find(server.id);
      if (known == reached_at_.end() || address.empty() || address == known->second) continue;
      co_await logging_failure(open_route(server));
    }
    for (const std::string& instance : keys_of(unlisted)) {
      if (co_await estate_.has_ended(instance)) co_await close_route(instance);
    }
  }

  Site site_;
  Settings settings_;
  ModelFolder folder_;
  SharedFolder shared_;  ///< The same folder.
  Estate estate_;
  ControllerRoutes routes_;
  std::map<std::string, std::string> reached_at_;  ///< By instance.
};

std::unique_ptr<Provider> open_provider(const Site& site, const std::string& model_uuid) {
  if (!is_plain_name(model_uuid)) {
    throw Error(ErrorKind::invalid, "'{}' is not a model's UUID", model_uuid);
  }
  return std::make_unique<Ec2Provider>(site, model_uuid);
}

/// Options cannot be changed later, so a new controller tries them all. One that has machines must
/// serve them even while EC2 is out of reach.
Task<void> check_options(Site site) {
  const Settings settings = read_settings(site.options);
  check_controller_address_option(site);
  if (fs::exists(site.machines_folder) && !fs::is_empty(site.machines_folder)) co_return;
  if (!settings.ssh_config.empty() && !fs::is_regular_file(settings.ssh_config)) {
    throw Error(ErrorKind::invalid, "the provider option ssh-config names {}, which is no file",
                settings.ssh_config);
  }
  Api api(site.clock, [&] { return find_account(settings, current_environment()); });
  const auto types = co_await find_types(api, settings, co_await find_network(api, settings));
  const Image usual = co_await find_image(api, settings, "");
  choose_type(types, {.arch = usual.arch});
  for (const std::string& image : settings.images) co_await image_with_id(api, image);
}

}  // namespace
}  // namespace drover::provider::ec2

namespace drover::provider {

Kind ec2_kind() {
  std::vector<std::string> options = ec2::option_names();
  options.emplace_back(controller_address_option);
  return {.name = "ec2",
          .options = options,
          .path_options = {"ssh-config"},
          .open = ec2::open_provider,
          .check_usable = ec2::check_options};
}

}  // namespace drover::provider
