#include "play/tasks/jobs.hpp"

#include "async/retry.hpp"
#include "play/actions/no_helper.hpp"
#include "play/assignment/results.hpp"

namespace drover::play::tasks {

Task<data::Dict> start_job(actions::Step& step, modules::Call call) {
  call.async_seconds = step.async_seconds;
  call.timeout_seconds = 0;
  actions::add_job_folder(step, call);
  return step.run_call(std::move(call));
}

Task<data::Dict> run_job(actions::Step& step, Task<data::Dict> start, Duration poll) {
  data::Dict status = co_await std::move(start);
  if (poll <= 0s || says(status, "failed") || !status.contains("ansible_job_id")) co_return status;

  const auto ask = [&step, id = status.get("ansible_job_id")](const char* mode) {
    modules::Call question = step.call("async_status", {{"jid", id}, {"mode", mode}});
    actions::add_job_folder(step, question);
    return actions::call_on_any_host(step, std::move(question));
  };
  async::Clock& clock = step.run.options.clock;
  const Duration deadline = clock.elapsed() + std::chrono::seconds(step.async_seconds);
  const async::Backoff pace{.first = 20ms, .longest = poll};
  for (int looks = 1; clock.elapsed() < deadline; ++looks) {
    co_await spend(step.onlookers.timer, Cost::tools,
                   clock.sleep(std::min(pace.after(looks), deadline - clock.elapsed())));
    Outcome<data::Dict> answer = co_await async::attempt(ask("status"));
    // Jobs often restart the network or sshd, so a lost connection is tried again.
    if (answer.failed_with(ErrorKind::disconnected) && clock.elapsed() < deadline) continue;
    status = std::move(answer.value());
    if (!says(status, "finished")) continue;
    if (says(status, "failed") && !status.contains("rc") && clock.elapsed() >= deadline) break;
    co_await ask("cleanup");
    co_return status;
  }
  data::Dict late = failure(fmt::format(
      "async task did not complete within the requested time - {}s", step.async_seconds));
  late.set("async_result", std::move(status));
  co_return late;
}

}  // namespace drover::play::tasks
