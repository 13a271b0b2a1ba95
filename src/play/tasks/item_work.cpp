// Doing an item's work: natively or in Python, as a job, within its timeout, and again for `until`.

#include "base/text.hpp"
#include "play/actions/no_helper.hpp"
#include "play/actions/python.hpp"
#include "play/assignment/results.hpp"
#include "play/connection/helper_program.hpp"
#include "play/tasks/item.hpp"
#include "play/tasks/jobs.hpp"

namespace drover::play::tasks {

using data::Dict;
using data::List;
using data::Value;
using modules::OptionType;

namespace {

constexpr double default_delay_seconds = 5;

}  // namespace

Task<Dict> Item::do_work() {
  Outcome<Dict> native = co_await async::attempt(do_prepared_work());
  const bool has_helper = !lacks_helper(native);
  Dict result = has_helper ? std::move(native.value())
                           : co_await actions::answer_without_helper(*step_, native.error());
  const Value left = result.get(modules::needs_python_field);
  if (left.is_none()) co_return result;
  const std::string reason = left.as_dict().get("reason").as_string();
  if (has_helper && step_->action == "async_status") {
    throw Error(ErrorKind::not_supported, "the job did nothing: it needs Python, since {}", reason)
        .with_hint("give its task a 'poll' above 0, or name the host's own module");
  }
  // `package` and `service` stand for another module, which may have defaults of its own.
  // For any other, the host must not get to choose whose defaults it is sent.
  if (const std::string module = left.as_dict().get("module").as_string();
      module != step_->action && (step_->action == "package" || step_->action == "service")) {
    const std::string name = split(module, '.').back();
    Dict arguments = keywords_.defaults_for(
        name, [&](const std::string& key) { return key.ends_with("." + name); });
    arguments.update(step_->arguments);
    step_->arguments = std::move(arguments);
  }
  work_ = actions::leave_to_python(*step_, reason);
  co_return co_await do_prepared_work();
}

Task<Dict> Item::do_prepared_work() {
  auto* call = std::get_if<modules::Call>(&work_);
  if (step_->async_seconds > 0) {
    const std::chrono::seconds poll(
        keywords_.integer("poll").value_or(run_.options.settings.poll_interval));
    actions::Exchange start =
        call ? [this, job = std::move(*call)] { return start_job(*step_, job); }
             : std::get<actions::Exchange>(std::move(work_));
    work_ = actions::Exchange(
        [this, start = std::move(start), poll] { return run_job(*step_, start(), poll); });
  } else if (call) {
    co_return co_await step_->run_call(std::move(*call));
  }
  const actions::Exchange& exchange = std::get<actions::Exchange>(work_);
  const int limit = step_->timeout_seconds;
  if (limit == 0) co_return co_await exchange();

  auto result = co_await async::within(run_.options.clock, std::chrono::seconds(limit), exchange());
  if (result) co_return std::move(*result);
  Dict late = failure(fmt::format("Task failed: Timed out after {} second(s).", limit));
  late.set("timedout", Dict{{"period", limit}});
  co_return late;
}

Task<void> Item::attempt_once(std::optional<int> attempt) {
  if (auto* done = std::get_if<Dict>(&work_))
    accept(std::move(*done), attempt);
  else
    accept(co_await async::attempt(do_work()), attempt);
}

Task<void> Item::perform() {
  if (is_settled_) co_return;
  const auto ended = co_await async::attempt(perform_or_throw());
  if (ended.failed_with(ErrorKind::interrupted)) throw Error(ended.error());
  if (!ended.ok()) fail(ended.error());
}

Task<void> Item::perform_or_throw() {
  if (attempts_allowed_ == 1) co_return co_await attempt_once(std::nullopt);

  const List until = keywords_.conditions("until");
  const Value delay = keywords_.value("delay", OptionType::real);
  const double seconds = delay.is_none() ? default_delay_seconds : delay.as_real();
  for (int attempt = 1;; ++attempt) {
    co_await attempt_once(attempt);
    if (is_settled_) co_return;
    if (until.empty() ? !says(result_, "failed") : !first_false(templar_, until)) co_return;
    if (attempt == attempts_allowed_) break;

    result_.set("retries", attempts_allowed_);
    co_await run_.options.send(Retrying{.task = assignment_.label,
                                        .host = assignment_.host,
                                        .retries_left = attempts_allowed_ - attempt,
                                        .result = hides_result() ? censored(result_) : result_});
    co_await spend(assignment_.timer, Cost::pauses,
                   run_.options.clock.sleep(actions::duration_of(seconds < 0 ? 1 : seconds)));
    step_->effects = {};
    ask_action();
  }
  // Playbooks rely on Ansible's count here, which leaves the first run out.
  result_.set("attempts", attempts_allowed_ - 1);
  result_.set("failed", true);
  if (!result_.contains("msg")) result_.set("msg", "'until' did not hold after the last retry");
}

}  // namespace drover::play::tasks
