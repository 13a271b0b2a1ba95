#include "controller/views/parties.hpp"
#include "controller/workers/workers.hpp"
#include "model/rules/leadership.hpp"

namespace drover::controller {
namespace {

class Elector {
 public:
  explicit Elector(Host& host) : host_(host), clock_(host.world().clock) {}

  Task<void> run() {
    for (;;) {
      std::optional<Duration> soonest;
      std::string application;
      for (const auto& leadership : host_.state().records<model::Leadership>()) {
        const std::optional<Duration> wait = time_until_move(host_.state(), *leadership);
        if (!wait || (soonest && *soonest <= *wait)) continue;
        soonest = wait;
        application = leadership->application;
      }
      if (!soonest) {
        co_await host_.stirred().wait();
      } else if (*soonest > 0ms) {
        co_await async::within(clock_, *soonest, host_.stirred().wait());
      } else {
        co_await move_on(application);
      }
    }
  }

 private:
  bool is_in_touch(const std::string& machine) const {
    return host_.hub().ledger().standing(party::machiner(machine)) !=
           watch::Ledger::Standing::absent;
  }

  model::Ref<model::Unit> candidate_in_touch(const model::State& state,
                                             const std::string& application) const {
    if (state.get<model::Application>(application).life != wire::Life::alive) return nullptr;
    for (const std::string& name : state.keys(model::group::living_units_of(application))) {
      model::Ref<model::Unit> unit = state.find<model::Unit>(name);
      if (is_in_touch(unit->machine)) return unit;
    }
    return nullptr;
  }

  /// None if the lead is to stay where it is.
  std::optional<Duration> time_until_move(const model::State& state,
                                          const model::Leadership& leadership) {
    const std::string& application = leadership.application;
    Duration start = host_.lease_start(application);
    if (!leadership.is_vacant) {
      if (leadership.unit.empty() || is_in_touch(leadership.machine)) {
        missed_since_.erase(application);
        return std::nullopt;
      }
      // An agent that merely restarts keeps the lead.
      start =
          std::max(start, missed_since_.try_emplace(application, clock_.elapsed()).first->second);
      if (!candidate_in_touch(state, application)) return std::nullopt;
    }
    const auto machine = state.find<model::Machine>(leadership.machine);
    if (!machine || machine->fate != model::Fate::running) return 0ms;
    return std::max(start + wire::uniter::lease_time - clock_.elapsed(), 0ms);
  }

  /// The lease is looked at again inside the rule, where no `is-leader` can come between.
  Task<void> move_on(std::string application) {
    const Cause cause{{fmt::format("the leader of {} being gone", application)}};
    co_await host_.change(cause, [&](model::Draft& draft) {
      const auto leadership = draft->find<model::Leadership>(application);
      if (!leadership || time_until_move(draft.state(), *leadership) != 0ms) return;
      const auto next = candidate_in_touch(draft.state(), application);
      if (next) return model::make_leader(draft, *next);
      model::pass_leadership_on(draft, application);
    });
  }

  Host& host_;
  async::Clock& clock_;
  std::map<std::string, Duration> missed_since_;
};

}  // namespace

Task<void> run_elector(Host& host) {
  Elector elector(host);
  co_await elector.run();
}

}  // namespace drover::controller
