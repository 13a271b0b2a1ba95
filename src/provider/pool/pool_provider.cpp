#include "provider/pool/pool_provider.hpp"

#include "async/retry.hpp"
#include "async/semaphore.hpp"
#include "base/digest.hpp"
#include "base/log.hpp"
#include "provider/hardware.hpp"
#include "provider/pool/host_access.hpp"
#include "provider/pool/host_choice.hpp"
#include "provider/server/nftables.hpp"
#include "provider/server/ssh_server.hpp"

namespace drover::provider {
namespace {

Instance instance_of_claim(const PoolClaim& claim) {
  return {.id = claim.instance, .tag = {claim.machine, claim.nonce}, .addresses = claim.addresses};
}

class PoolProvider final : public Provider {
 public:
  PoolProvider(const Site& site, std::string model_uuid)
      : site_(site),
        model_(std::move(model_uuid)),
        pool_(pool_at(site)),
        folder_(site, model_),
        routes_(site) {}

  Task<void> catch_up() override {
    co_await folder_.catch_up();
    if (site_.shared != nullptr) co_await pool_->read();
  }

  Task<void> run() override {
    return async::race(routes_.run(), async::race(pool_->follow(), keep_releasing()));
  }

  Guard guard() const override { return Guard::nftables; }

  std::string caveat() const override {
    if (unreleased_.empty()) return "";
    return fmt::format("the agent is yet to be taken off {}; `drover pool` says why",
                       join(unreleased_, ", "));
  }

  void check_constraints(const wire::Constraints& constraints) const override {
    if (constraints == wire::Constraints()) return;
    check_some_host_may_fit(pool_->last_known(), constraints);
  }

  std::optional<wire::HostInventory> inventory_of(const std::string& instance) const override {
    for (const PoolHost& host : pool_->last_known()) {
      if (is_used_here(host) && host.claim->instance == instance) return host.inventory;
    }
    return std::nullopt;
  }

  /// A host that does not answer may well be running.
  Task<bool> has_ended(std::string /*instance*/) override { co_return false; }

  /// systemd keeps the agent running, so only its way to the controller is left to see to.
  Task<void> revive(std::string instance) override {
    return work_on(std::move(instance),
                   [this](PoolHost host) -> Task<void> { co_await open_route(std::move(host)); });
  }

  Task<Instance> start_instance(Tag tag, Demand demand) override {
    // By this folder `destroy_all` finds the model.
    make_private_folder(folder_.path());
    co_await folder_.publish();
    for (;;) {
      std::optional<Instance> taken;
      const auto take = [&](PoolHost host) -> Task<void> {
        taken = co_await take_if_it_fits(std::move(host), demand.constraints);
      };
      const std::string instance = co_await claim_host(tag, demand);
      auto outcome = co_await async::attempt(work_on(instance, take));
      if (taken) co_return *taken;
      // The user may have taken the host out of the pool meanwhile.
      if (!outcome.failed_with(ErrorKind::not_found)) outcome.value();
    }
  }

  /// The machine goes even if its host cannot be reached. That host is then left releasing.
  Task<void> stop_instance(std::string instance) override {
    std::string name;
    co_await pool_->change([&](PoolHosts& hosts) {
      PoolHost* const host = find_claimed_host(hosts, instance);
      if (host == nullptr || host->claim->model != model_) return;
      host->state = PoolState::releasing;
      name = host->name;
    });
    co_await routes_.close(instance);
    if (name.empty()) co_return;
    co_await try_to_release(name);
    co_await forget_nftables(folder_, instance);
  }

  Task<std::vector<Instance>> instances() override {
    std::vector<Instance> found;
    for (const PoolHost& host : co_await pool_->read()) {
      if (is_used_here(host)) found.push_back(instance_of_claim(*host.claim));
    }
    co_return found;
  }

  Task<void> install_agent(std::string instance, wire::AgentConfig config) override {
    co_await work_on(std::move(instance), [&](PoolHost host) -> Task<void> {
      config.controller = co_await open_route(host);
      co_await install_server_agent(site_, *reach_marked_host(host), config);
    });
  }

  Task<void> set_firewall(std::string instance, Firewall firewall) override {
    co_await work_on(std::move(instance), [&](PoolHost host) -> Task<void> {
      co_await keep_nftables(*reach_marked_host(host), firewall, folder_, host.claim->instance);
    });
  }

  Task<void> destroy() override {
    async::Semaphore at_a_time(16);
    const auto stop = [&](std::string instance) -> Task<void> {
      const async::Semaphore::Permit turn = co_await at_a_time.acquire();
      co_await stop_instance(std::move(instance));
    };
    std::vector<Task<void>> stops;
    for (const PoolHost& host : co_await pool_->read()) {
      if (host.claim && host.claim->model == model_) stops.push_back(stop(host.claim->instance));
    }
    co_await async::run_all(std::move(stops));
    remove_tree(folder_.path());
    co_await folder_.publish();
  }

 private:
  bool is_used_here(const PoolHost& host) const {
    return host.state == PoolState::used && host.claim && host.claim->model == model_;
  }

  Task<PoolHost> host_of(std::string instance) const {
    PoolHosts hosts = co_await pool_->read();
    const PoolHost* const host = find_claimed_host(hosts, instance);
    if (host != nullptr && is_used_here(*host)) co_return *host;
    throw Error(ErrorKind::not_found, "there is no instance {}", instance);
  }

  /// One job at a time runs on a host, and none once its release has begun.
  Task<void> work_on(std::string instance, std::function<Task<void>(PoolHost)> job) {
    const std::string name = (co_await host_of(instance)).name;
    const Descriptor turn = co_await take_turn_on_host(site_.clock, *pool_, name);
    PoolHost host = co_await host_of(instance);
    const auto outcome = co_await async::attempt(job(std::move(host)));
    if (outcome.ok()) co_return;
    // To callers, `not_found` would say that the instance is gone.
    const Error failure = host_failure(name, outcome.error());
    if (failure.kind() != ErrorKind::not_found) throw Error(failure);
    throw Error(ErrorKind::failed, "{}", failure.message());
  }

  /// Gives the instance's id. A tag that has a host keeps it.
  Task<std::string> claim_host(Tag tag, Demand demand) const {
    std::string instance;
    co_await pool_->change([&](PoolHosts& hosts) {
      for (const PoolHost& host : hosts) {
        if (!is_used_here(host) || instance_of_claim(*host.claim).tag != tag) continue;
        instance = host.claim->instance;
        return;
      }
      PoolHost& host = *find_pool_host(hosts, choose_host(hosts, demand).name);
      const std::string digest = sha256(fmt::format("{} {} {}", model_, tag.machine, tag.nonce));
      instance = fmt::format("{}-{}", host.name, digest.substr(0, 6));
      host.state = PoolState::used;
      host.claim = {.model = model_,
                    .machine = tag.machine,
                    .nonce = tag.nonce,
                    .instance = instance,
                    .ssh_config = pool_ssh_config(site_)};
    });
    co_return instance;
  }

  /// A host that turns out to fall short is free again, untouched.
  Task<std::optional<Instance>> take_if_it_fits(PoolHost host, wire::Constraints wanted) {
    const HostSurvey survey = co_await survey_host(host);
    const bool fits = host.claim->may_be_marked || meets_constraints(survey.facts.hardware, wanted);
    if (fits) agent_program_for(site_, survey.facts);

    const std::string instance = host.claim->instance;
    bool is_still_ours = false;
    co_await pool_->change([&](PoolHosts& hosts) {
      PoolHost* const record = find_claimed_host(hosts, instance);
      is_still_ours = record != nullptr && is_used_here(*record);
      if (!is_still_ours) return;
      record->hardware = survey.facts.hardware;
      if (fits) {
        record->claim->addresses = survey.addresses;
        record->claim->may_be_marked = true;
      } else {
        record->state = PoolState::free;
        record->claim.reset();
      }
      host = *record;
    });
    if (!fits || !is_still_ours) co_return std::nullopt;
    co_await mark_host(host);
    co_return instance_of_claim(*host.claim);
  }

  Task<std::string> open_route(PoolHost host) {
    return routes_.open(host.claim->instance, ssh_target_of(host));
  }

  Task<void> try_to_release(std::string host) {
    const auto outcome = co_await async::attempt(finish_release(site_.clock, *pool_, host));
    if (outcome.ok()) {
      unreleased_.erase(host);
    } else if (unreleased_.insert(host).second) {
      log_warning("cannot release {}", outcome.error().message());
      release_failed_.notify();
    }
  }

  Task<void> keep_releasing() {
    for (const PoolHost& host : co_await pool_->read()) {
      if (host.state == PoolState::releasing && host.claim.value().model == model_) {
        unreleased_.insert(host.name);
      }
    }
    for (int failures = 1;; ++failures) {
      while (unreleased_.empty()) {
        co_await release_failed_.wait();
        failures = 1;
      }
      co_await site_.clock.sleep(async::Backoff{}.after(failures));
      for (const std::string& host : std::set(unreleased_)) co_await try_to_release(host);
    }
  }

  Site site_;
  std::string model_;
  std::unique_ptr<Pool> pool_;
  SharedFolder folder_;
  ControllerRoutes routes_;
  std::set<std::string> unreleased_;  ///< The hosts that this model has left releasing.
  async::Signal release_failed_;
};

std::unique_ptr<Provider> open_pool(const Site& site, const std::string& model_uuid) {
  return std::make_unique<PoolProvider>(site, model_uuid);
}

Task<void> check_pool_usable(Site site) {
  check_controller_address_option(site);
  const std::string ssh_config = pool_ssh_config(site);
  if (!ssh_config.empty() && !fs::exists(ssh_config)) {
    throw Error(ErrorKind::not_found, "the option {} names {}, and there is no such file",
                pool_ssh_config_option, ssh_config);
  }
  PoolFile(site.home).read();
  co_return;
}

}  // namespace

Kind pool_kind() {
  return {.name = pool_provider_name,
          .options = {pool_ssh_config_option, controller_address_option},
          .path_options = {pool_ssh_config_option},
          .open = open_pool,
          .check_usable = check_pool_usable};
}

}  // namespace drover::provider
