#include "controller/workers/summoner.hpp"

#include "async/retry.hpp"
#include "async/semaphore.hpp"
#include "base/digest.hpp"
#include "controller/hosting/host.hpp"
#include "controller/ownership/pacing.hpp"
#include "controller/views/parties.hpp"
#include "model/layout.hpp"
#include "model/rules/machines.hpp"

namespace drover::controller {
namespace {

/// Longer than an agent lets pass between its attempts. Summoning one restarts it, which would cut
/// a hook short.
constexpr Duration time_to_come_unasked = 8s;

/// After a takeover, an agent may first have to find that the last owner is silent. That takes
/// longer the more agents it had. Those of its other models are not known here, so a small model's
/// agents may be summoned while they still wait for it.
Duration time_to_follow_a_model(std::size_t machines) {
  return 15s + pause_between_asks(machines);
}

/// The value of a summons once the machine may have been given a secret that the store lacks.
constexpr const char* summons_begun = "begun";

class Summoner {
 public:
  explicit Summoner(Host& host)
      : host_(host), store_(host.store()), prefix_(summons_prefix(host.state().info().uuid)) {}

  Task<void> run() {
    std::vector<Task<void>> all;
    all.push_back(serve_stored_summonses());
    if (host_.world().shares_store) all.push_back(summon_stragglers());
    return async::run_all(std::move(all));
  }

 private:
  enum class Trouble { shown, kept_quiet };

  Task<void> serve_stored_summonses() {
    const store::Listing listing = co_await store_.list(prefix_, store::Detail::with_values);
    if (listing.entries.empty()) co_return;
    co_await host_.world().clock.sleep(time_to_come_unasked);
    std::vector<Task<void>> all;
    all.reserve(listing.entries.size());
    for (const store::Entry& summons : listing.entries) {
      const std::string id = summons.key.substr(prefix_.size());
      served_.insert(id);
      all.push_back(serve(id, summons.value == summons_begun, Trouble::shown));
    }
    co_await async::run_all(std::move(all));
  }

  /// An agent may know of no controller that still runs. Its machine may also just be off, which
  /// status says already.
  Task<void> summon_stragglers() {
    const model::Keys machines = host_.state().keys(model::group::all<model::Machine>());
    co_await host_.world().clock.sleep(time_to_follow_a_model(machines.size()));
    std::vector<Task<void>> all;
    for (const std::string& id : machines) {
      if (served_.contains(id) || !needs_summoning(id, false)) continue;
      all.push_back(serve(id, false, Trouble::kept_quiet));
    }
    co_await async::run_all(std::move(all));
  }

  Task<void> serve(std::string id, bool has_begun, Trouble trouble) {
    for (int failures = 1; needs_summoning(id, has_begun); ++failures) {
      if (!std::exchange(has_begun, true)) {
        co_await store_.commit({.writes = {{prefix_ + id, summons_begun}}});
      }
      const auto outcome = co_await async::attempt(summon(id));
      // An instance that is gone is the healer's matter.
      if (outcome.ok() || outcome.failed_with(ErrorKind::not_found)) break;
      const std::string error =
          "cannot tell its agent where the controller is: " + outcome.error().message();
      if (trouble == Trouble::shown) {
        co_await host_.model().change(
            [&](model::Draft& draft) { model::record_provider_error(draft, id, error); });
      }
      co_await host_.world().clock.sleep(async::Backoff{}.after(failures));
    }
    co_await store_.commit({.writes = {{prefix_ + id, std::nullopt}}});
  }

  /// One that has not started gets its agent from the provisioner.
  bool needs_summoning(const std::string& id, bool has_begun) const {
    const auto machine = host_.state().find<model::Machine>(id);
    if (!machine || !machine->started || machine->life == wire::Life::dead) return false;
    return has_begun ||
           host_.hub().ledger().standing(party::machiner(id)) == watch::Ledger::Standing::absent;
  }

  /// The old secret holds until the new one is in place, so a provider that is out of reach locks
  /// no agent out.
  Task<void> summon(std::string id) {
    const async::Semaphore::Permit turn = co_await turns_.acquire();
    const std::string instance = host_.state().get<model::Machine>(id).instance;
    const std::string secret = host_.world().random.token();
    co_await host_.provider().install_agent(instance, host_.agent_config(id, secret));
    co_await host_.model().change([&](model::Draft& draft) {
      draft.edit<model::Machine>(id, [&](model::Machine& record) {
        // An empty one was revoked.
        if (!record.secret_hash.empty()) record.secret_hash = sha256(secret);
      });
      model::record_provider_error(draft, id, "");
    });
    host_.log(wire::LogLevel::info, "summoner",
              fmt::format("told the agent of machine {} where the controller is", id));
  }

  Host& host_;
  store::Store& store_;
  std::string prefix_;
  std::set<std::string> served_;
  async::Semaphore turns_{16};
};

}  // namespace

std::string summons_prefix(const std::string& model_uuid) {
  return model::prefix_of(model_uuid) + "summons/";
}

Task<void> run_summoner(Host& host) {
  Summoner summoner(host);
  co_await summoner.run();
}

}  // namespace drover::controller
