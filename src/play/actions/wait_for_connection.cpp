#include "async/retry.hpp"
#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"
#include "play/connection/helper_program.hpp"

namespace drover::play::actions {

namespace {

/// Where no helper can run, a login is answer enough.
Task<void> ping_helper_or_shell(Step& step) {
  auto answer = co_await async::attempt(step.run_call(step.call("ping", {})));
  if (lacks_helper(answer)) {
    const std::shared_ptr<Remote> remote = step.remote();
    co_await remote->run_raw("true", {});
  } else if (!answer.ok()) {
    throw Error(answer.error());
  }
}

/// After a failure the connection is dropped, since a dead one may never say that it is.
Task<void> ping_within(Step& step, Duration limit) {
  auto outcome = co_await async::attempt(
      async::within(step.run.options.clock, limit, ping_helper_or_shell(step)));
  if (outcome.ok() && outcome.value()) co_return;
  co_await step.run.connections.reset(step.destination().route.host);
  if (!outcome.ok()) throw Error(outcome.error());
  throw Error(ErrorKind::timed_out, "no answer within {}", format_duration(limit));
}

Task<data::Dict> await_connection(Step& step, modules::Arguments args) {
  const auto seconds_in = [&](std::string_view option) {
    return duration_of(static_cast<double>(args.integer(option)));
  };
  async::Clock& clock = step.run.options.clock;
  const Duration start = clock.elapsed();
  step.remote();  // A connection of an unknown type is not worth waiting for.
  co_await clock.sleep(seconds_in("delay"));

  const Duration gap = std::max<Duration>(seconds_in("sleep"), 100ms);
  const Duration limit = std::max<Duration>(seconds_in("connect_timeout"), 1s);
  const async::RetryRule rule{.backoff = {.first = gap, .longest = gap},
                              .timeout = seconds_in("timeout")};
  const auto outcome =
      co_await async::attempt(async::retry(clock, rule, [&] { return ping_within(step, limit); }));

  data::Dict result{{"changed", false}, {"elapsed", (clock.elapsed() - start) / 1s}};
  if (!outcome.ok()) {
    result.update(
        {{"failed", true},
         {"msg", "timed out waiting for ping module test: " + outcome.error().message()}});
  }
  co_return result;
}

}  // namespace

const modules::ArgumentSpec& wait_for_connection_spec() {
  using enum modules::OptionType;
  static const modules::ArgumentSpec spec{
      .options = {{.name = "connect_timeout", .type = integer, .fallback = 5},
                  {.name = "delay", .type = integer},
                  {.name = "sleep", .type = integer, .fallback = 1},
                  {.name = "timeout", .type = integer, .fallback = 600}}};
  return spec;
}

Work wait_for_connection(Step& step) {
  const modules::Arguments args = step.checked_by(wait_for_connection_spec());
  if (step.check_mode) return data::Dict{{"skipped", true}};
  return Exchange([&step, args] { return await_connection(step, args); });
}

}  // namespace drover::play::actions
