#include "simulation/script/life.hpp"

#include "base/digest.hpp"
#include "simulation/checks/convergence.hpp"
#include "simulation/script/commands.hpp"
#include "simulation/script/trouble.hpp"
#include "wire/controller_facade.hpp"

namespace drover::simulation {
namespace {

class Life {
 public:
  explicit Life(World& world)
      : world_(world),
        stage_(world.stage),
        auditor_(world),
        user_(world, auditor_),
        lobby_(stage_.clock, world.network.dialer_for(the_user), {.secret = user_secret}) {
    world.network.on_reply_to_user = [this](const std::string& reply) { overhear(reply); };
  }

  Task<void> run(const Companion& companion) {
    co_await async::race(lobby_.run(), add_model());
    co_await user_.run(async::race(companion ? companion(world_) : async::forever(), use_model()));
    co_await async::race(lobby_.run(), destroy_model());

    const Report& report = stage_.report;
    stage_.expect(report.commands >= fewest_commands && report.faults.size() >= fewest_faults,
                  Check::coverage, "there were {} commands and {} faults", report.commands,
                  report.faults.size());
    stage_.expect(verdicts_checked_ > 0, Check::coverage, "no verdict of `wait` was overheard");
  }

 private:
  /// By the time that the user hears it, faults may have unsettled the model again. A commit that
  /// is under way is no older than the verdict, so either order of the two is right.
  void overhear(const std::string& reply) {
    if (reply.find(R"("verdict":"settled")") == std::string::npos) return;
    if (world_.store.is_busy()) return;
    ++verdicts_checked_;
    expect_converged(world_, auditor_);
  }

  Task<void> add_model() {
    co_await lobby_.call(wire::controller::add_model,
                         {.name = model_name,
                          .config = {{"update-status-hook-interval", "1000h"},
                                     {"automatically-retry-hooks", !stage_.random.one_in(5)}}});
  }

  Task<void> use_model() {
    co_await deploy_all(world_, user_);
    co_await amid_faults(world_, give_commands(fewest_commands / 2, fewest_faults / 2));
    co_await settle_for_good();
    co_await amid_faults(world_, give_commands(fewest_commands, fewest_faults));
    co_await settle_for_good();

    // Otherwise it is the model's destruction that finds it full.
    if (stage_.random.one_in(3)) co_return;
    co_await amid_faults(world_, remove_all());
    co_await user_.settle();
    expect_emptied(world_);
  }

  /// Until the run has had so many of each.
  Task<void> give_commands(int commands, std::size_t faults) {
    while (stage_.report.commands < commands || stage_.report.faults.size() < faults) {
      co_await stage_.clock.sleep(stage_.random.up_to(stage_.random.one_in(3) ? 50ms : 3s));
      co_await give_a_command(world_, user_);
    }
  }

  /// Settled must also mean that nothing is left to happen, and that a new controller agrees.
  Task<void> settle_for_good() {
    co_await user_.settle();
    const std::size_t told = stage_.report.story.size();
    if (stage_.random.one_in(2)) world_.restart_controller(0ms);
    co_await stage_.clock.sleep(wire::uniter::lease_time + 15s);
    stage_.expect(stage_.report.story.size() == told, Check::wait,
                  "something happened after the model had settled");
    co_await user_.look();
  }

  Task<void> remove_all() {
    const wire::client::Remove request{.force = forces(), .destroys_storage = true};
    while (!co_await user_.command("remove all", wire::client::remove_all, request,
                                   {.upsets = {""}})) {
    }
    co_await stage_.clock.sleep(stage_.random.up_to(10s));
  }

  Task<void> destroy_model() {
    co_await amid_faults(world_, begin_destruction());
    // A hook that has failed holds its unit until a user steps in, and a lost machine its units.
    co_await async::race(user_.run(user_.keep_mending()), await_removal());
    expect_nothing_left(world_);
  }

  Task<void> begin_destruction() {
    const wire::controller::DestroyModel request{model_name, forces(), true};
    user_.promises.note_doubtful({.upsets = {""}});
    stage_.tell("USER destroy model " + encode(request));
    for (;;) {
      const auto outcome =
          co_await async::attempt(lobby_.call(wire::controller::destroy_model, request));
      if (outcome.ok() || outcome.failed_with(ErrorKind::not_found)) break;
      co_await stage_.clock.sleep(1s);
    }
    co_await stage_.clock.sleep(stage_.random.up_to(10s));
  }

  Task<void> await_removal() {
    const auto answer = co_await async::within(
        stage_.clock, 20min, lobby_.call(wire::controller::await_removal, model_name));
    stage_.expect(answer.has_value(), Check::teardown, "the model is never removed");
  }

  bool forces() { return !stage_.is_gentle && stage_.random.one_in(4); }

  World& world_;
  Stage& stage_;
  Auditor auditor_;
  Operator user_;
  agent::Link lobby_;
  int verdicts_checked_ = 0;
};

}  // namespace

Report simulate(std::uint64_t seed, const Companion& companion) {
  World world(seed);
  Life life(world);
  world.run(life.run(companion));
  return world.stage.report;
}

std::string digest_of(const Report& report) {
  return sha256(join(report.story, "\n")).substr(0, 16);
}

std::string verdict_on(std::uint64_t seed, const Report& report) {
  if (!report.violation) {
    return fmt::format("seed {} passes, with {} commands and {} faults; its story's digest is {}",
                       seed, report.commands, report.faults.size(), digest_of(report));
  }
  return fmt::format("seed {0} fails the check '{1}': {2}\n  to replay it: ./dev simulate 1 {0}",
                     seed, name_of(report.violation->check), report.violation->detail);
}

}  // namespace drover::simulation
