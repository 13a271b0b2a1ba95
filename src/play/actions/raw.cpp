#include "play/actions/raw.hpp"
#include "play/actions/specs.hpp"

#include "async/signal.hpp"
#include "async/worker.hpp"
#include "base/text.hpp"
#include "play/connection/host_text.hpp"

namespace drover::play::actions {
namespace {

/// One run of shell text, and all that it has printed.
class ShellTextRun {
 public:
  Task<void> run(Remote& remote, std::string command, std::function<std::string()> input) {
    const auto into = [this](std::string& text) {
      return [this, &text](std::string_view piece) {
        keep_printed(text, piece);
        moved_on_.notify();
      };
    };
    status_ = co_await async::attempt(remote.run_raw(
        std::move(command),
        {.input = std::move(input), .output = into(output_), .error = into(errors_)}));
    moved_on_.notify();
  }

  /// Beside `run`: shows the output as it comes.
  Task<void> show(LiveOutput& live, std::string private_mark) {
    constexpr std::size_t largest_piece = std::size_t{64} * 1024;
    std::size_t output_shown = 0;
    std::size_t errors_shown = 0;
    bool is_private = false;
    while (!status_ || output_shown < output_.size() || errors_shown < errors_.size()) {
      std::string output = output_.substr(output_shown, largest_piece);
      std::string errors = errors_.substr(errors_shown, largest_piece);
      output_shown += output.size();
      errors_shown += errors.size();
      if (output.empty() && errors.empty()) co_await moved_on_.wait();
      is_private = is_private || (!private_mark.empty() && output.starts_with(private_mark));
      if (!is_private) co_await live.add(Stream::output, std::move(output));
      co_await live.add(Stream::errors, std::move(errors));
    }
    co_await live.finish(status_->ok());
  }

  /// Throws what kept it from running to its end.
  data::Dict take_result() {
    const int status = status_->value();
    data::Dict result{{"rc", status},
                      {"stdout", std::move(output_)},
                      {"stderr", std::move(errors_)},
                      {"changed", true}};
    if (status != 0) result.update({{"failed", true}, {"msg", "non-zero return code"}});
    return result;
  }

 private:
  std::string output_;
  std::string errors_;
  std::optional<Outcome<int>> status_;
  async::Signal moved_on_;
};

}  // namespace

Task<data::Dict> run_shell_text(Step& step, std::string command, std::function<std::string()> input,
                                std::string private_mark) {
  const std::shared_ptr<Remote> remote = step.remote();
  ShellTextRun shell;
  std::vector<Task<void>> tasks;
  tasks.push_back(shell.run(*remote, std::move(command), std::move(input)));
  if (step.onlookers.live) tasks.push_back(shell.show(*step.onlookers.live, private_mark));
  co_await async::run_all(std::move(tasks));
  co_return shell.take_result();
}

const modules::ArgumentSpec& raw_spec() {
  static const modules::ArgumentSpec spec{
      .options = {{.name = "_raw_params", .required = true}, {.name = "executable"}}};
  return spec;
}

Work raw(Step& step) {
  const modules::Arguments args = step.checked_by(raw_spec());
  if (!step.environment.empty()) step.run.options.warn("'raw' does not use 'environment'");
  if (step.check_mode) return data::Dict{{"skipped", true}};

  std::string command = args.text("_raw_params");
  if (!args.text("executable").empty())
    command = fmt::format("{} -c {}", args.text("executable"), shell_quote(command));
  return Exchange([&step, command] { return run_shell_text(step, command, {}); });
}

}  // namespace drover::play::actions
