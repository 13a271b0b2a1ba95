#include "play/actions/raw.hpp"
#include "base/text.hpp"

namespace drover::play::actions {

Task<data::Dict> run_shell_text(Step& step, std::string command,
                                std::function<std::string()> input) {
  std::string output;
  std::string errors;
  const std::shared_ptr<Remote> remote = step.remote();
  const int status = co_await remote->run_raw(
      std::move(command), {.input = std::move(input),
                           .output = [&](std::string_view piece) { output += piece; },
                           .error = [&](std::string_view piece) { errors += piece; }});
  data::Dict result{{"rc", status},
                    {"stdout", std::move(output)},
                    {"stderr", std::move(errors)},
                    {"changed", true}};
  if (status != 0) result.update({{"failed", true}, {"msg", "non-zero return code"}});
  co_return result;
}

Work raw(Step& step) {
  static const modules::ArgumentSpec spec{
      .options = {{.name = "_raw_params", .required = true}, {.name = "executable"}}};
  const modules::Arguments args = step.checked_by(spec);
  if (!step.environment.empty()) step.run.options.warn("'raw' does not use 'environment'");
  if (step.check_mode) return data::Dict{{"skipped", true}};

  std::string command = args.text("_raw_params");
  if (!args.text("executable").empty())
    command = fmt::format("{} -c {}", args.text("executable"), shell_quote(command));
  return Exchange([&step, command] { return run_shell_text(step, command, {}); });
}

}  // namespace drover::play::actions
