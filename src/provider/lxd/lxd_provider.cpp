#include "provider/lxd/lxd_provider.hpp"

#include <algorithm>

#include "async/retry.hpp"
#include "async/semaphore.hpp"
#include "provider/lxd/lxd_communicator.hpp"
#include "provider/lxd/lxd_container.hpp"
#include "provider/lxd/lxd_creation.hpp"
#include "provider/server/nftables.hpp"
#include "provider/server/server_agent.hpp"
#include "wire/names.hpp"

namespace drover::provider {
namespace {

constexpr const char* lxd_proxy_device = "drover-controller";
constexpr Duration lxd_address_patience = 2min;

class LxdProvider final : public Provider {
 public:
  LxdProvider(const Site& site, const std::string& model_uuid)
      : site_(site), model_uuid_(model_uuid), folder_(site, model_uuid) {}

  Task<void> catch_up() override { return folder_.catch_up(); }

  Guard guard() const override { return Guard::nftables; }
  std::string caveat() const override { return ""; }

  void check_constraints(const wire::Constraints& constraints) const override {
    const std::string& arch = constraints.arch;
    if (arch.empty() || arch == "amd64" || arch == "arm64") return;
    throw Error(ErrorKind::refused, "no machine meets arch={}: agents run on amd64 and arm64",
                arch);
  }

  /// One that is only stopped still has its files, and may be rebooting or being moved.
  Task<bool> has_ended(std::string instance) override { co_return !co_await find_own(instance); }

  Task<void> revive(std::string instance) override { co_await ensure_running(instance); }

  Task<Instance> start_instance(Tag tag, Demand demand) override {
    if (!wire::is_machine_id(tag.machine)) {
      throw Error(ErrorKind::invalid, "'{}' is not a machine's number", tag.machine);
    }
    if (!demand.placement.empty()) {
      throw Error(ErrorKind::not_supported, "the provider 'lxd' cannot place a machine on '{}'",
                  demand.placement);
    }
    const std::string name = lxd_name_of(model_uuid_, tag);
    make_folder();
    co_await folder_.publish();
    check_architecture(co_await ensure_created(tag, demand.constraints), demand.constraints);
    co_await ensure_running(name);
    const std::string address = co_await await_address(name);
    co_return Instance{name, tag, {address, address}};
  }

  Task<void> stop_instance(std::string instance) override {
    const std::string path = lxd_instance_path(instance);
    const auto running = co_await find_settled(instance);
    if (running && !running->is_stopped()) {
      const JsonObject stop{{"action", "stop"}, {"force", true}};
      auto outcome =
          co_await async::attempt(lxd().change("stop " + instance, "PUT", path + "/state", stop));
      const auto now = co_await find_settled(instance);
      if (now && !now->is_stopped()) outcome.value();
    }
    if (co_await find_own(instance)) {
      auto outcome = co_await async::attempt(lxd().change("delete " + instance, "DELETE", path));
      if (!outcome.ok() && co_await find_settled(instance)) outcome.value();
    }
    co_await forget_nftables(folder_, instance);
  }

  Task<std::vector<Instance>> instances() override {
    std::vector<Instance> found;
    for (const LxdContainer& container : co_await all_containers()) {
      const std::optional<Tag> tag = lxd_tag_of(model_uuid_, container);
      if (!tag) continue;
      const std::string address = co_await address_of(container);
      found.push_back({container.name, *tag, {address, address}});
    }
    std::ranges::sort(found, NaturalOrder{}, &Instance::id);
    co_return found;
  }

  Task<void> install_agent(std::string instance, wire::AgentConfig config) override {
    const LxdContainer container = co_await ensure_running(instance);
    const LxdRoute route = choose_lxd_route(site_.options, config.controller);
    if (!route.proxied_to.empty()) co_await keep_proxy(container, route);
    config.controller = route.dialled;
    config.owns_system = true;
    LxdCommunicator machine(lxd_, instance);
    co_await install_server_agent(site_, machine, config);
  }

  Task<void> set_firewall(std::string instance, Firewall firewall) override {
    if (!co_await find_own(instance)) throw no_such(instance);
    LxdCommunicator machine(lxd_, instance);
    co_await keep_nftables(machine, firewall, folder_, instance);
  }

  Task<void> destroy() override {
    // LXD lists no container whose image it is still fetching.
    const std::string prefix = lxd_name_prefix(model_uuid_);
    co_await lxd().await_quiet(prefix);

    // One container that will not go must not keep the others.
    std::optional<Error> failure;
    async::Semaphore at_a_time(8);
    const auto stop = [&](std::string instance) -> Task<void> {
      const async::Semaphore::Permit turn = co_await at_a_time.acquire();
      const auto outcome = co_await async::attempt(stop_instance(std::move(instance)));
      if (!outcome.ok()) failure = outcome.error();
    };
    // By name, since one on a cluster's lost member is listed without its tags. Each stop then
    // checks whose it is, or fails.
    std::vector<Task<void>> stops;
    for (const LxdContainer& container : co_await all_containers()) {
      if (container.name.starts_with(prefix)) stops.push_back(stop(container.name));
    }
    co_await async::run_all(std::move(stops));
    if (failure) throw Error(*failure);
    remove_tree(folder_.path());
    co_await folder_.publish();
  }

 private:
  static Error no_such(const std::string& instance) {
    return {ErrorKind::not_found, "there is no instance {}", instance};
  }

  fs::path socket_note() const { return folder_.path() / "socket"; }

  LxdClient& lxd() {
    if (!lxd_) {
      const std::string known = fs::exists(socket_note()) ? trim(read_file(socket_note())) : "";
      lxd_ = std::make_shared<LxdClient>(read_lxd_settings(site_.options, known));
    }
    return *lxd_;
  }

  /// A later controller may have another environment, and must not take another LXD's word that
  /// the containers are gone. So the socket is noted.
  void make_folder() {
    const LxdSettings& settings = lxd().settings();
    make_private_folder(folder_.path());
    if (settings.is_on_this_host() && !fs::exists(socket_note())) {
      replace_file(socket_note(), settings.http.unix_socket + "\n");
    }
  }

  Task<std::vector<LxdContainer>> all_containers() {
    co_return from_json<std::vector<LxdContainer>>(
        co_await lxd().get("list its instances", "/1.0/instances?recursion=1"));
  }

  Task<std::optional<LxdContainer>> find_any(std::string name) {
    const auto is_allowed = [](unsigned char letter) { return isalnum(letter) || letter == '-'; };
    if (name.empty() || !std::ranges::all_of(name, is_allowed)) {
      throw Error(ErrorKind::invalid, "'{}' is not an instance's id", name);
    }
    const auto found = co_await lxd().find("describe " + name, lxd_instance_path(name));
    if (!found) co_return std::nullopt;
    co_return from_json<LxdContainer>(*found);
  }

  Task<std::optional<LxdContainer>> find_own(std::string name) {
    const auto container = co_await find_any(name);
    const bool is_own = container && lxd_tag_of(model_uuid_, *container);
    co_return is_own ? container : std::nullopt;
  }

  /// LXD finishes what a killed controller asked for, and is busy with that container meanwhile.
  /// So this comes before a change, and again after one that failed, which may have lost a race.
  Task<std::optional<LxdContainer>> find_settled(std::string name) {
    co_await lxd().await_quiet(name);
    co_return co_await find_own(name);
  }

  Task<LxdContainer> ensure_created(Tag tag, wire::Constraints constraints) {
    const std::string name = lxd_name_of(model_uuid_, tag);
    if (const auto container = co_await find_settled(name)) co_return *container;
    auto outcome =
        co_await async::attempt(create_lxd_container(lxd(), model_uuid_, tag, constraints));
    if (const auto container = co_await find_settled(name)) co_return *container;
    if (co_await find_any(name)) {
      throw Error(ErrorKind::already_exists,
                  "LXD has an instance {} that is not this model's; rename it, or replace this "
                  "machine with another",
                  name);
    }
    outcome.value();
    throw Error(ErrorKind::failed, "{} was deleted as soon as it was made", name);
  }

  static void check_architecture(const LxdContainer& container, const wire::Constraints& wanted) {
    const std::string found = architecture_from_lxd(container.architecture);
    if (wanted.arch.empty() || wanted.arch == found) return;
    throw Error(ErrorKind::refused, "no container meets arch={}: the image is for {}", wanted.arch,
                found);
  }

  Task<LxdContainer> ensure_running(std::string name) {
    auto container = co_await find_settled(name);
    if (container && container->is_stopped()) {
      const JsonObject start{{"action", "start"}};
      auto outcome = co_await async::attempt(
          lxd().change("start " + name, "PUT", lxd_instance_path(name) + "/state", start));
      container = co_await find_settled(name);
      if (container && container->is_stopped()) outcome.value();
    }
    if (!container) throw no_such(name);
    co_return *container;
  }

  Task<std::string> address_of(LxdContainer container) {
    if (container.is_stopped()) co_return "";
    const auto state = co_await lxd().find("describe " + container.name,
                                           lxd_instance_path(container.name) + "/state");
    co_return state ? lxd_address_of(container, *state) : "";
  }

  /// LXD has no event for this.
  Task<std::string> await_address(std::string name) {
    const Duration deadline = site_.clock.elapsed() + lxd_address_patience;
    for (int looks = 1; site_.clock.elapsed() < deadline; ++looks) {
      const auto container = co_await find_own(name);
      if (!container || container->is_stopped()) {
        throw Error(ErrorKind::failed, "{0} stopped while it booted; see `lxc info --show-log {0}`",
                    name);
      }
      const std::string address = co_await address_of(*container);
      if (!address.empty()) co_return address;
      co_await site_.clock.sleep(async::Backoff{.first = 100ms, .longest = 500ms}.after(looks));
    }
    throw Error(
        ErrorKind::timed_out,
        "{} got no IPv4 address in {}; its image must ask for one by DHCP, and the firewall "
        "of LXD's host must let that through on LXD's bridge",
        name, format_duration(lxd_address_patience));
  }

  /// The device is part of the container, so LXD sets it up again at every start.
  Task<void> keep_proxy(LxdContainer container, LxdRoute route) {
    const LxdConfig proxy{{"type", "proxy"},
                          {"bind", "instance"},
                          {"listen", "tcp:" + route.dialled},
                          {"connect", "tcp:" + route.proxied_to}};
    if (container.expanded_devices[lxd_proxy_device] == proxy) co_return;
    // LXD empties a description that a patch leaves out.
    const JsonObject patch{{"description", container.description},
                           {"devices", to_json(LxdDevices{{lxd_proxy_device, proxy}})}};
    co_await lxd().change(fmt::format("lead {} to the controller", container.name), "PATCH",
                          lxd_instance_path(container.name), patch);
  }

  Site site_;
  std::string model_uuid_;
  SharedFolder folder_;
  std::shared_ptr<LxdClient> lxd_;  ///< Made at its first use.
};

std::unique_ptr<Provider> open_lxd(const Site& site, const std::string& model_uuid) {
  return std::make_unique<LxdProvider>(site, model_uuid);
}

Task<void> check_lxd_usable(Site site) {
  if (!site.controller_address.empty()) choose_lxd_route(site.options, site.controller_address);

  // Machines that exist need their controller also while LXD is down, or has lost the image.
  if (fs::exists(site.machines_folder) && !fs::is_empty(site.machines_folder)) co_return;
  LxdClient lxd(read_lxd_settings(site.options));
  co_await check_lxd_is_ready(lxd);
}

}  // namespace

Kind lxd_kind() {
  return {.name = "lxd",
          .options = {"socket", "url", "client-cert", "client-key", "server-cert", "ca-cert",
                      "project", "profiles", "image", "image-server", "image-protocol",
                      "image-server-cert", "controller-address"},
          .path_options = {"socket", "client-cert", "client-key", "server-cert", "ca-cert",
                           "image-server-cert"},
          .option_to_share = "url",
          .open = open_lxd,
          .check_usable = check_lxd_usable};
}

}  // namespace drover::provider
