#include "modules/system/local_time.hpp"
#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"

namespace drover::play::actions {

namespace {

struct PauseOrder {
  std::optional<Duration> length;
  bool is_in_seconds = false;
  std::optional<std::string> prompt;
  bool echoes = true;
};

std::string pause_moment(Timestamp time) {
  return fmt::format("{}.{:03}000", modules::format_moment("%Y-%m-%d %H:%M:%S", time / 1000),
                     time % 1000);
}

/// Gives what the user typed.
Task<std::string> wait_as_ordered(const Step& step, const PauseOrder& order) {
  const RunOptions& options = step.run.options;
  if (order.length) {
    std::string text = fmt::format("Pausing for {} seconds", *order.length / 1s);
    if (order.prompt) text += "\n" + *order.prompt;
    co_await options.send(Notice{.kind = Notice::Kind::plain, .text = text});
    Task<void> wait =
        options.pause ? options.pause(*order.length) : options.clock.sleep(*order.length);
    co_await std::move(wait);
    co_return "";
  }
  const std::string prompt = fmt::format("{}{}", order.prompt.value_or("Press enter to continue"),
                                         order.echoes ? "" : " (output is hidden)");
  const auto answer =
      co_await options.ask({.prompt = prompt, .hides_answer = !order.echoes, .is_pause = true});
  if (!answer) options.warn("'pause' does not wait for an answer, as there is no terminal");
  co_return answer.value_or("");
}

Task<data::Dict> run_pause(Step& step, PauseOrder order) {
  const async::Clock& clock = step.run.options.clock;
  const Spending spending(step.onlookers.timer, Cost::pauses);
  const Timestamp start = clock.now();
  std::string typed = co_await wait_as_ordered(step, order);
  const Timestamp stop = clock.now();
  const double seconds = static_cast<double>(stop - start) / 1000;
  step.effects.holds_secrets = !order.echoes;
  co_return data::Dict{
      {"changed", false},
      {"rc", 0},
      {"stderr", ""},
      {"stdout", order.is_in_seconds ? fmt::format("Paused for {:.2f} seconds", seconds)
                                     : fmt::format("Paused for {:.2f} minutes", seconds / 60)},
      {"start", pause_moment(start)},
      {"stop", pause_moment(stop)},
      {"delta", (stop - start) / 1000},
      {"echo", order.echoes},
      {"user_input", std::move(typed)}};
}

}  // namespace

const modules::ArgumentSpec& pause_spec() {
  using enum modules::OptionType;
  static const modules::ArgumentSpec spec{
      .options = {{.name = "minutes", .type = real},
                  {.name = "seconds", .type = real},
                  {.name = "prompt"},
                  {.name = "echo", .type = flag, .fallback = true}},
      .exclusive = {{"minutes", "seconds"}}};
  return spec;
}

Work pause(Step& step) {
  const modules::Arguments args = step.checked_by(pause_spec());
  PauseOrder order{.is_in_seconds = args.has("seconds"),
                   .prompt = args.text_if_given("prompt"),
                   .echoes = args.flag("echo")};
  // As in Ansible, no pause is shorter than a second.
  if (args.has("seconds"))
    order.length = duration_of(std::max(args.value("seconds").as_real(), 1.0));
  if (args.has("minutes"))
    order.length = duration_of(std::max(args.value("minutes").as_real() * 60, 1.0));
  return Exchange([&step, order] { return run_pause(step, order); });
}

}  // namespace drover::play::actions
