#include "agent/uniter/uniter.hpp"

#include "agent/hooks/resolver.hpp"
#include "agent/station/commands.hpp"
#include "agent/tools/download.hpp"
#include "agent/uniter/hook_run.hpp"
#include "agent/uniter/journal.hpp"
#include "agent/uniter/observer.hpp"
#include "async/retry.hpp"
#include "wire/roles.hpp"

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
        last_attempt_(station.clock.elapsed()),
        last_status_(last_attempt_) {}

  Task<void> run() {
    for (;;) {
      co_await send_commit();
      co_await observer_.catch_up();
      if (remote().view.life == wire::Life::dead) co_return;
      if (co_await report_failure()) continue;
      if (co_await run_commands()) continue;

      remote().retry_is_due = time_until_retry() == 0ms;
      remote().status_is_due = time_until_status() == 0ms;
      remote().now = station_.clock.now();
      const std::optional<Operation> operation = next_operation(local(), remote());
      if (operation && !remote().view.is_paused) {
        co_await std::visit([this](auto chosen) { return perform(std::move(chosen)); }, *operation);
        continue;
      }
      co_await station_.log.flush();
      if (operation) announce(wire::uniter::held_activity);
      co_await (operation ? observer_.stall() : observer_.rest(time_until_work()));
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
    if (!failure || failure->is_cancelled || !remote().retries_hooks()) return std::nullopt;
    const Duration due = last_attempt_ + hook_retries.after(failure->attempts);
    return std::max(due - station_.clock.elapsed(), 0ms);
  }

  std::optional<Duration> time_until_status() {
    if (remote().view.is_paused) return std::nullopt;
    return std::max(last_status_ + remote().status_interval() - station_.clock.elapsed(), 0ms);
  }

  /// None if only news can bring work.
  std::optional<Duration> time_until_work() {
    if (local().pending) return time_until_retry();
    if (!local().started || remote().view.life != wire::Life::alive) return std::nullopt;
    std::optional<Duration> soonest = time_until_status();
    for (const wire::uniter::SecretEvent& event : remote().view.secret_events) {
      const Duration wait(event.due - remote().now);
      if (wait > 0ms) soonest = std::min(wait, soonest.value_or(wait));
    }
    return soonest;
  }

  /// Returns whether there were any.
  Task<bool> run_commands() {
    const std::vector<wire::ExecCommand> commands = observer_.take_commands();
    for (const wire::ExecCommand& command : commands) co_await run_for_user(command);
    co_return !commands.empty();
  }

  Task<void> run_for_user(wire::ExecCommand command) {
    const auto errand = station_.errands.begin();
    const bool is_action = command.kind == wire::CommandKind::action;
    announce(is_action ? fmt::format("running {} action", command.command) : "running a command");
    // An action was checked against the unit's present charm. A command must not disturb a pause.
    if (is_action || station_.host.charm_id(unit_).empty()) co_await fetch_charm();
    HookContext context(station_, unit_, local(), remote(), std::nullopt);
    if (is_action) context.action = {.command = command};
    wire::ExecResult result = co_await run_command(station_, command, launch_in(context));
    if (context.action) {
      result.results = std::move(context.action->result.results);
      result.failure = std::move(context.action->result.failure);
      result.log = std::move(context.action->result.log);
    }
    if (const auto commit = context.commit(); commit && result.code == 0) {
      co_await station_.link.call(wire::uniter::commit, *commit);
      if (commit->openings) remote().view.openings = *commit->openings;
    }
    co_await station_.log.flush();
    co_await station_.link.call(wire::uniter::finish_command, {unit_, result});
    if (context.reboot == Reboot::no || result.code != 0) co_return;
    const async::Semaphore::Permit turn = co_await station_.hook_lock.acquire();
    co_await reboot();
  }

  Task<void> fetch_charm() {
    const std::string id = remote().view.charm_id;
    if (station_.host.charm_id(unit_) == id) co_return;
    co_await station_.host.install_charm(
        unit_, id, co_await download(station_.link, wire::uniter::read_charm, unit_, id));
  }

  /// The caller holds the hook lock, so that no other hook is cut short.
  Task<void> reboot() {
    co_await send_commit();
    announce("rebooting its machine");
    station_.log.say(unit_, wire::LogLevel::info, "rebooting the machine");
    co_await station_.log.flush();
    co_await station_.host.reboot();
    co_await async::forever();
  }

  void announce(const std::string& activity) {
    station_.link.tell(wire::uniter::set_activity, {.unit = unit_, .activity = activity});
  }

  void announce(const Hook& hook) {
    const std::string subject = hook.subject();
    const std::string activity =
        fmt::format("running {} hook{}{}", hook.name(), subject.empty() ? "" : " for ", subject);
    station_.link.tell(
        wire::uniter::set_activity,
        {unit_, activity, name_of(hook.kind), hook.relation ? hook.relation->id : 0, subject});
    station_.log.say(
        unit_, hook.kind == HookKind::update_status ? wire::LogLevel::debug : wire::LogLevel::info,
        activity);
  }

  Task<void> perform(Hook hook) {
    co_await fetch_charm();
    if (hook.kind == HookKind::update_status) last_status_ = station_.clock.elapsed();
    const bool has_work =
        station_.host.has_hook(unit_, hook.name()) || hook.kind == HookKind::storage_attached;
    if (!hook.reaches_charm() || !has_work) {
      co_return journal_.record({.kind = StepKind::finish, .hook = hook});
    }

    const async::Semaphore::Permit turn = co_await station_.hook_lock.acquire();
    announce(hook);
    journal_.record({.kind = StepKind::begin, .hook = hook});
    HookContext context(station_, unit_, local(), remote(), hook);
    const Timestamp started = station_.clock.now();
    const Duration start = station_.clock.elapsed();
    const std::optional<int> status = co_await run_hook_process(station_, context);
    last_attempt_ = station_.clock.elapsed();
    // One that takes longer than the interval would never let the unit rest.
    if (hook.kind == HookKind::update_status) last_status_ = last_attempt_;
    // Before the journal has its end, so that a crash here is a failure, which ends a turn too.
    if (context.wants_turn) co_await station_.link.call(wire::uniter::end_turn, unit_);
    journal_.record(ending_of(context, status));

    constexpr int killed = 137;
    station_.link.tell(wire::uniter::finish_hook, {.unit = unit_,
                                                   .hook = hook.name(),
                                                   .remote = hook.subject(),
                                                   .started = started,
                                                   .duration_ms = (last_attempt_ - start).count(),
                                                   .code = status.value_or(killed),
                                                   .output = context.last_output(),
                                                   .tasks = std::move(context.tasks)});
    if (context.reboot == Reboot::now || (context.reboot == Reboot::afterwards && status == 0))
      co_await reboot();
  }

  static Step ending_of(const HookContext& context, std::optional<int> status) {
    if (context.reboot == Reboot::now) return {.kind = StepKind::requeue};
    if (status == 0)
      return {.kind = StepKind::finish, .hook = context.hook(), .commit = context.commit()};
    return {.kind = status ? StepKind::fail : StepKind::cancel, .output = context.last_output()};
  }

  Task<void> perform(Resign /*operation*/) { return change(wire::uniter::resign, unit_); }

  Task<void> perform(ReleaseStorage storage) {
    station_.host.detach_storage(storage.id, remote().view.storage.at(storage.id).location);
    return change(wire::uniter::release_storage, {unit_, storage.id});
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
  Duration last_status_;
};

}  // namespace

Task<void> run_uniter(Station& station, std::string unit) {
  Uniter uniter(station, std::move(unit));
  auto ending = co_await async::attempt(uniter.run());
  // It is the unit that is dead, not the agent.
  if (!ending.failed_with(ErrorKind::terminate)) ending.value();
}

}  // namespace drover::agent
