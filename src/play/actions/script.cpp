#include "play/actions/script.hpp"

#include "base/random.hpp"
#include "base/text.hpp"
#include "data/python.hpp"
#include "play/actions/delivery.hpp"
#include "play/actions/raw.hpp"
#include "play/actions/specs.hpp"
#include "play/connection/raw_command.hpp"

namespace drover::play::actions {

using data::Dict;

namespace {

/// Quoted, but with a leading `~` left for the shell.
std::string quote_host_path(const std::string& path) {
  if (path == "~") return path;
  return path.starts_with("~/") ? "~/" + shell_quote(path.substr(2)) : shell_quote(path);
}

/// Shell text that reads the script from its input and runs it. If `creates` or `removes` says
/// not to, it prints `token` and that word.
std::string script_steps(Step& step, const modules::Arguments& args, const std::string& name,
                         const std::string& words, const std::string& token) {
  std::string steps;
  for (const auto& [option, test] : {std::pair{"creates", "-e"}, std::pair{"removes", "! -e"}})
    if (args.has(option))
      steps += fmt::format("if [ {} {} ]; then cat >/dev/null; printf {}{}; exit; fi\n", test,
                           quote_host_path(args.text(option)), token, option);
  if (step.check_mode) return steps + "cat >/dev/null";

  steps += fmt::format(R"sh(
drover_folder=$( (umask 077; mkdir -p {0} && mktemp -d {0}/script.XXXXXX) 2>/dev/null || mktemp -d) || exit
trap 'rm -rf "$drover_folder"' EXIT
trap 'exit 1' HUP INT TERM
drover_script="$drover_folder"/{1}
cat >"$drover_script" && chmod 700 "$drover_script" || exit
)sh",
                       quote_host_path(step.destination().route.remote_tmp), shell_quote(name));
  if (args.has("chdir"))
    steps += fmt::format("cd {} || exit\n", quote_host_path(args.text("chdir")));
  steps += "(\n";
  for (const auto& [variable, value] : step.environment)
    steps +=
        fmt::format("export {}\n", shell_quote(variable.as_string() + "=" + value.as_string()));
  return steps + fmt::format("{} \"$drover_script\" {}\n)", args.text("executable"), words);
}

Task<Dict> run_script(Step& step, modules::Arguments args, Parcel parcel, std::string words) {
  const std::string token = SecureRandom().token();
  auto input = [first = as_script_line(script_steps(step, args, parcel.name, words, token)),
                rest = stream_of(parcel)]() mutable {
    return first.empty() ? rest() : std::exchange(first, "");
  };
  Dict result = co_await run_shell_text(step, script_line_reader(), std::move(input), token);

  const std::string output = result.get("stdout").as_string();
  for (const auto& [option, state] :
       {std::pair{"creates", "exists"}, std::pair{"removes", "does not exist"}})
    if (output.ends_with(token + option))
      co_return Dict{
          {"skipped", true},
          {"msg", fmt::format("{} {}, matching {} option", args.text(option), state, option)}};
  if (step.check_mode && !result.contains("failed")) co_return Dict{{"changed", true}};
  co_return result;
}

}  // namespace

std::pair<std::string, std::string> split_script_line(const std::string& line) {
  char quote = 0;
  std::size_t end = 0;
  for (; end < line.size(); ++end) {
    const char letter = line[end];
    if (letter == '\\' && quote != '\'')
      ++end;
    else if (quote != 0)
      quote = letter == quote ? '\0' : quote;
    else if (letter == '\'' || letter == '"')
      quote = letter;
    else if (std::isspace(static_cast<unsigned char>(letter)))
      break;
  }
  end = std::min(end, line.size());
  const std::vector<std::string> words = data::split_like_shell(line.substr(0, end));
  if (words.empty()) throw Error(ErrorKind::invalid, "'script' needs the name of a script");
  return {words.front(), trim(line.substr(end))};
}

const modules::ArgumentSpec& script_spec() {
  static const modules::ArgumentSpec spec{
      .options = {{.name = "cmd"},
                  {.name = "_raw_params"},
                  {.name = "creates"},
                  {.name = "removes"},
                  {.name = "chdir"},
                  {.name = "executable"},
                  {.name = "decrypt", .type = modules::OptionType::flag, .fallback = true}},
      .exclusive = {{"_raw_params", "cmd"}},
      .one_of = {{"_raw_params", "cmd"}}};
  return spec;
}

Work script(Step& step) {
  const modules::Arguments args = step.checked_by(script_spec());
  const auto [name, words] =
      split_script_line(trim(args.text(args.has("cmd") ? "cmd" : "_raw_params")));
  const Parcel parcel =
      parcel_of_file(step, find_source(step, "files", name), args.flag("decrypt"));
  if (step.check_mode && !args.has("creates") && !args.has("removes"))
    return Dict{{"skipped", true}, {"msg", "Check mode is not supported for this task."}};
  return Exchange([&step, args, parcel, words] { return run_script(step, args, parcel, words); });
}

}  // namespace drover::play::actions
