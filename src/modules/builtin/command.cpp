// `command` and `shell`, which differ only in how their text becomes a program's arguments.

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/local_time.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/program_watcher.hpp"

namespace drover::modules {
namespace {

/// Not glob(3), which would link in `getpwnam`.
bool any_path_matches(const std::string& folder, const std::string& pattern) {
  const std::size_t wildcard = pattern.find_first_of("*?[");
  if (wildcard == pattern.npos) return own_status(join_path(folder, pattern)).has_value();
  const std::size_t begin = pattern.rfind('/', wildcard) + 1;
  const std::size_t end = std::min(pattern.find('/', wildcard), pattern.size());
  const std::string parent = join_path(folder, pattern.substr(0, begin));
  const std::string part = pattern.substr(begin, end - begin);
  if (!is_folder(parent) || access(parent.c_str(), R_OK) != 0) return false;
  return std::ranges::any_of(names_in(parent), [&](const std::string& name) {
    if (name.starts_with('.') && !part.starts_with('.')) return false;
    return data::matches_glob(name, part) &&
           (end == pattern.size() ||
            any_path_matches(join_path(parent, name), "." + pattern.substr(end)));
  });
}

/// Whether `creates` or `removes` shows that the work is done.
bool is_already_done(Context& context) {
  const std::string folder = context.args.text_if_given("chdir").value_or(".");
  const std::string& creates = context.args.text("creates");
  const std::string& removes = context.args.text("removes");
  const auto skip = [&](const std::string& path, std::string_view reason) {
    context.result.update({{"msg", fmt::format("{} not run command since '{}' {}",
                                               context.check_mode ? "Would" : "Did", path, reason)},
                           {"stdout", fmt::format("skipped, since {} {}", path, reason)}});
    return true;
  };
  if (!creates.empty() && any_path_matches(folder, creates)) return skip(creates, "exists");
  if (!removes.empty() && !any_path_matches(folder, removes))
    return skip(removes, "does not exist");
  return false;
}

std::string with_microseconds(const timespec& time) {
  return fmt::format("{}.{:06}", format_moment("%Y-%m-%d %H:%M:%S", time.tv_sec),
                     time.tv_nsec / 1000);
}

std::string time_between(const timespec& start, const timespec& end) {
  constexpr std::int64_t million = 1'000'000;
  const std::int64_t total =
      (end.tv_sec - start.tv_sec) * million + end.tv_nsec / 1000 - start.tv_nsec / 1000;
  const std::int64_t seconds = total / million;
  return fmt::format("{}:{:02}:{:02}.{:06}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                     total % million);
}

void execute_and_record(Context& context, std::vector<std::string> argv) {
  const Arguments& args = context.args;
  std::string input = args.text("stdin");
  if (!input.empty() && args.flag("stdin_add_newline")) input += '\n';

  const timespec start = wall_clock();
  ProgramOutput output;
  try {
    output = run_shown_program(
        {.argv = std::move(argv), .directory = args.text("chdir"), .input = input});
  } catch (const Error& error) {
    context.result.set("rc", error.kind() == ErrorKind::not_found ? ENOENT : EACCES);
    throw Error(error.kind(), "Error executing command: {}", error.message());
  }
  const timespec end = wall_clock();
  if (args.flag("strip_empty_ends")) {
    output.out.resize(without_line_ending(output.out).size());
    output.err.resize(without_line_ending(output.err).size());
  }
  context.changed = true;
  context.result.update({{"rc", output.status},
                         {"stdout", std::move(output.out)},
                         {"stderr", std::move(output.err)},
                         {"start", with_microseconds(start)},
                         {"end", with_microseconds(end)},
                         {"delta", time_between(start, end)}});
  if (output.status != 0) throw Error(ErrorKind::failed, "non-zero return code");
}

void run_unless_done(Context& context, data::Value shown, std::vector<std::string> argv) {
  const Arguments& args = context.args;
  context.result.set("cmd", std::move(shown));
  if (const std::string& folder = args.text("chdir"); !folder.empty()) {
    if (access((folder + "/.").c_str(), X_OK) != 0) {
      const int reason = errno;
      context.result.set("rc", nullptr);
      throw Error(ErrorKind::failed, "Unable to change directory before execution: {}: {}", folder,
                  std::strerror(reason));
    }
  }
  context.result.set("rc", 0);
  if (is_already_done(context)) return;
  if (!context.check_mode) return execute_and_record(context, std::move(argv));

  context.result.set("msg", "Command would have run if not in check mode");
  context.changed = !args.text("creates").empty() || !args.text("removes").empty();
  if (!context.changed) context.result.set("skipped", true);
}

/// Fills in the fields that every result has, and returns the command's text.
std::string begin_command(Context& context) {
  context.result = {{"cmd", nullptr},   {"rc", 256},      {"stdout", ""},     {"stderr", ""},
                    {"start", nullptr}, {"end", nullptr}, {"delta", nullptr}, {"msg", ""}};
  std::string text = context.args.text_if_given("cmd").value_or(context.args.text("_raw_params"));
  const bool has_text = !trim(text).empty();
  const bool has_argv = !context.args.texts("argv").empty();
  if (!has_text && !has_argv) throw Error(ErrorKind::invalid, "no command given");
  if (has_text && has_argv) {
    throw Error(ErrorKind::invalid, "only command or argv can be given, not both");
  }
  return text;
}

void run_shell_text(Context& context) {
  std::string text = begin_command(context);
  if (const auto words = context.args.texts("argv"); !words.empty()) {
    text.clear();
    for (const std::string& word : words) {
      text += (text.empty() ? "" : " ") + data::quote_like_shell(word);
    }
  }
  const std::string& shell = context.args.text("executable");
  run_unless_done(context, text, {shell.empty() ? "/bin/sh" : shell, "-c", text});
}

void run_command_words(Context& context) {
  if (context.args.flag("_uses_shell")) return run_shell_text(context);
  if (context.args.has("executable")) {
    context.warnings.emplace_back(
        "'executable' is no longer supported by the command module, and has no effect; use shell");
  }
  const std::string text = begin_command(context);
  std::vector<std::string> argv = context.args.texts("argv");
  if (argv.empty()) argv = data::split_like_shell(text);
  const data::List shown = list_of(argv);
  if (context.args.flag("expand_argument_vars")) {
    for (std::string& word : argv) word = expand_path(word);
  }
  run_unless_done(context, shown, std::move(argv));
}

ArgumentSpec spec_of_shell() {
  return {.options = {{.name = "_raw_params"},
                      {.name = "_uses_shell", .type = OptionType::flag},
                      {.name = "cmd"},
                      {.name = "argv", .type = OptionType::list, .elements = OptionType::string},
                      {.name = "chdir", .type = OptionType::path},
                      {.name = "executable", .type = OptionType::path},
                      {.name = "creates", .type = OptionType::path},
                      {.name = "removes", .type = OptionType::path},
                      {.name = "stdin"},
                      {.name = "stdin_add_newline", .type = OptionType::flag, .fallback = true},
                      {.name = "strip_empty_ends", .type = OptionType::flag, .fallback = true}},
          .exclusive = {{"_raw_params", "cmd"}}};
}

}  // namespace

Module shell_module() {
  return {.spec = spec_of_shell(), .run = run_shell_text};
}

Module command_module() {
  ArgumentSpec spec = spec_of_shell();
  spec.options.push_back(
      {.name = "expand_argument_vars", .type = OptionType::flag, .fallback = true});
  return {.spec = std::move(spec), .run = run_command_words};
}

}  // namespace drover::modules
