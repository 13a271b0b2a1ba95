#include "agent/uniter/uniter.hpp"

#include "agent/hooks/resolver.hpp"
#include "agent/station/commands.hpp"
#include "agent/uniter/hook_run.hpp"
#include "agent/uniter/journal.hpp"
#include "agent/uniter/observer.hpp"
#include "async/retry.hpp"
#include "base/digest.hpp"

namespace drover::agent {
namespace {

constexpr async::Backoff hook_retries{2s, 5min};

class Uniter {
 public:
  Uniter(Station& station, std::string unit)
      : station_(station),
        unit_(std::move(unit)),
        journal_(station.host, unit_),
        observer_(station.link, station.config.machine, unit_),
        last_attempt_(station.clock.elapsed()) {}

  Task<void> run() {
    for (;;) {
      co_await send_commit();
      co_await observer_.catch_up();
      if (remote().view.life == wire::Life::dead) co_return;
      if (co_await report_failure()) continue;
      if (co_await run_commands()) continue;

      const std::optional<Duration> until_retry = time_until_retry();
      remote().retry_is_due = until_retry == 0ms;
      if (const std::optional<Operation> operation = next_operation(local(), remote())) {
        co_await std::visit([this](auto chosen) { return perform(std::move(chosen)); }, *operation);
      } else {
        co_await station_.log.flush();
        co_await observer_.rest(until_retry);
      }
    }
  }

 private:
  const LocalState& local() const { return journal_.state(); }
  RemoteState& remote() { return observer_.remote(); }

  /// A call that changes what the unit's view shows.
  template <typename Method>
  Task<void> change(Method method, typename Method::In item) {
    co_await station_.link.call(method, std::move(item));
    observer_.doubt_view();
  }

  Task<void> send_commit() {
    if (!local().unsent) co_return;
    co_await station_.link.call(wire::uniter::commit, *local().unsent);
    journal_.record({.kind = StepKind::send});
  }

  /// Brings the model's record of a failure in line with the journal. Returns whether it differed.
  Task<bool> report_failure() {
    if (remote().view.failure == local().failure()) co_return false;
    co_await station_.log.flush();
    co_await change(wire::uniter::set_failure, {unit_, local().failure()});
    co_return true;
  }

  std::optional<Duration> time_until_retry() {
    const std::optional<wire::HookFailure> failure = local().failure();
    if (!failure || !remote().retries_hooks()) return std::nullopt;
    const Duration due = last_attempt_ + hook_retries.after(failure->attempts);
    return std::max(due - station_.clock.elapsed(), 0ms);
  }

  /// Returns whether there were any.
  Task<bool> run_commands() {
    const std::vector<wire::ExecCommand> commands = observer_.take_commands();
    for (const wire::ExecCommand& command : commands) {
      announce("running a command");
      co_await fetch_charm();
      HookContext context(station_, unit_, local(), remote(), std::nullopt);
      const wire::ExecResult result = co_await run_command(station_, command, launch_in(context));
      if (const auto commit = context.commit(); commit && result.code == 0) {
        co_await station_.link.call(wire::uniter::commit, *commit);
        if (commit->openings) remote().view.openings = *commit->openings;
      }
      co_await station_.log.flush();
      co_await station_.link.call(wire::uniter::finish_command, {unit_, result});
    }
    co_return !commands.empty();
  }

  Task<void> fetch_charm() {
    if (station_.host.has_charm(unit_)) co_return;
    std::string archive;
    wire::uniter::CharmPiece piece;
    for (int chunk = 0; !piece.last; ++chunk) {
      piece = co_await station_.link.call(wire::uniter::read_charm, {unit_, chunk});
      archive += from_base64(piece.data);
    }
    if (sha256(archive) != piece.charm_id) {
      throw Error(ErrorKind::failed, "the charm's archive does not match its checksum");
    }
    co_await station_.host.install_charm(unit_, std::move(archive));
  }

  void announce(const std::string& activity) {
    station_.link.tell(wire::uniter::set_activity, {unit_, activity});
  }

  Task<void> perform(Hook hook) {
    co_await fetch_charm();
    if (!hook.reaches_charm() || !station_.host.has_hook(unit_, hook.name())) {
      co_return journal_.record({.kind = StepKind::finish, .hook = hook});
    }
    const async::Semaphore::Permit turn = co_await station_.hook_lock.acquire();
    const std::string activity =
        fmt::format("running {} hook{}{}", hook.name(), hook.remote_unit.empty() ? "" : " for ",
                    hook.remote_unit);
    announce(activity);
    station_.log.say(unit_, wire::LogLevel::info, activity);

    journal_.record({.kind = StepKind::begin, .hook = hook});
    HookContext context(station_, unit_, local(), remote(), hook);
    if (co_await run_hook_process(station_, context)) {
      journal_.record({.kind = StepKind::finish, .hook = hook, .commit = context.commit()});
    } else {
      journal_.record({.kind = StepKind::fail, .output = context.last_output()});
    }
    last_attempt_ = station_.clock.elapsed();
  }

  Task<void> perform(Step step) { co_return journal_.record(step); }

  Task<void> perform(EnterScope entry) {
    return change(wire::uniter::enter_scope, {unit_, entry.relation});
  }

  Task<void> perform(LeaveScope exit) {
    return change(wire::uniter::leave_scope, {unit_, exit.relation});
  }

  Task<void> perform(ReportTerminated /*operation*/) {
    return change(wire::uniter::set_status, {unit_, "terminated", ""});
  }

  Task<void> perform(Die /*operation*/) {
    co_await station_.log.flush();
    co_await change(wire::uniter::ensure_dead, unit_);
  }

  Station& station_;
  std::string unit_;
  Journal journal_;
  Observer observer_;
  Duration last_attempt_;
};

}  // namespace

Task<void> run_uniter(Station& station, std::string unit) {
  Uniter uniter(station, std::move(unit));
  auto ending = co_await async::attempt(uniter.run());
  // It is the unit that is dead, not the agent.
  if (!ending.failed_with(ErrorKind::terminate)) ending.value();
}

}  // namespace drover::agent
