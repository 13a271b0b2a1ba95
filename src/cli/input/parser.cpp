#include "cli/input/parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/text.hpp"

namespace drover::cli {
namespace {

bool looks_like_flag(const std::string& word) {
  return word.size() > 1 && word.starts_with('-');
}

void declare_flag(CLI::App& parser, const Flag& flag) {
  if (flag.value.empty()) {
    parser.add_flag(flag.names)->take_last();
    return;
  }
  CLI::Option* option = parser.add_option(flag.names)->take_all();
  if (!flag.implied.empty()) option->expected(0, 1)->default_str(flag.implied);
}

void collect_flag(const CLI::App& parser, const Flag& flag, Arguments& arguments) {
  const CLI::Option* option = parser.get_option("--" + flag.key());
  if (option->count() == 0) return;
  if (flag.value.empty()) {
    if (option->as<bool>()) {
      arguments.flags[flag.key()] = {"true"};
    } else {
      arguments.turned_off.insert(flag.key());
    }
    return;
  }
  if (option->count() > 1 && !flag.repeats) {
    throw Error(ErrorKind::invalid, "--{} was given more than once", flag.key());
  }
  // CLI11 takes the next word as the value, whatever it is.
  for (const std::string& value : option->results()) {
    if (!looks_like_flag(value) || parse_integer(value)) continue;
    throw Error(ErrorKind::invalid, "--{} needs a value, but {} follows it", flag.key(), value);
  }
  arguments.flags[flag.key()] = option->results();
}

[[noreturn]] void reject_flag(const CommandSpec& command, const std::string& word) {
  const std::string given = word.substr(0, word.find('='));
  std::vector<std::string> valid;
  for (const Flag& flag : command.flags) {
    for (const std::string& spelling : flag.spellings()) {
      if (spelling == given) {
        throw Error(ErrorKind::not_supported, "drover {} does not support {}", command.name, given)
            .with_hint("{}", flag.refusal);
      }
      if (!flag.help.empty() && spelling.starts_with("--")) valid.push_back(spelling);
    }
  }
  Error error(ErrorKind::invalid, "drover {} has no flag {}", command.name, given);
  if (command.operands.usage.starts_with("--") && !closest_match(given, valid)) {
    throw std::move(error).with_hint("put -- before the command: {}", command.examples.at(0));
  }
  throw std::move(error).with_hint("see `drover help {}`", command.name).with_nearest(given, valid);
}

/// The flags, with every other word as an operand. CLI11's own positionals would take a word in
/// square brackets apart.
Arguments parse_flags(const CommandSpec& command, std::vector<std::string> words) {
  std::vector<Flag> flags{{.names = "-h,--help"}};
  std::ranges::copy_if(command.flags, std::back_inserter(flags),
                       [](const Flag& flag) { return flag.refusal.empty(); });
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();
  for (const Flag& flag : flags) declare_flag(parser, flag);

  Arguments arguments;
  try {
    std::ranges::reverse(words);  // CLI11 takes them from the back.
    parser.parse(words);
    for (const Flag& flag : flags) collect_flag(parser, flag, arguments);
  } catch (const CLI::Error& error) {
    throw Error(ErrorKind::invalid, "{}", error.what())
        .with_hint("see `drover help {}`", command.name);
  }
  arguments.operands = parser.remaining();
  return arguments;
}

/// CLI11 would take the next word as the value of `--model=`, which an unset variable gives.
void reject_empty_value(const std::string& word) {
  if (word.starts_with("--") && word.find('=') == word.size() - 1) {
    throw Error(ErrorKind::invalid, "{} has no value after it", word);
  }
}

void end_flags_at_first_operand(const CommandSpec& command, std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (!looks_like_flag(*word)) {
      words.insert(word, "--");
      return;
    }
    const auto takes_next = [&](const Flag& flag) {
      return !flag.value.empty() && std::ranges::count(flag.spellings(), *word) > 0;
    };
    if (std::ranges::any_of(command.flags, takes_next) && word + 1 != words.end()) ++word;
  }
}

void check_operand_count(const CommandSpec& command, const std::vector<std::string>& operands) {
  if (operands.size() < command.operands.least) {
    throw Error(ErrorKind::invalid, "drover {} needs {}", command.name, command.operands.usage)
        .with_hint("for example: {}", command.examples.at(0));
  }
  if (operands.size() > command.operands.most) {
    const char* hint = command.operands.hint_for_more;
    throw Error(ErrorKind::invalid, "unexpected argument '{}'", operands[command.operands.most])
        .with_hint("{}", hint == nullptr ? "usage: " + command.usage() : hint);
  }
}

}  // namespace

Arguments parse_arguments(const CommandSpec& command, std::vector<std::string> words) {
  if (command.operands.ends_flags) end_flags_at_first_operand(command, words);
  const auto dashes = std::ranges::find(words, "--");
  std::for_each(words.begin(), dashes, reject_empty_value);
  Arguments arguments = parse_flags(command, {words.begin(), dashes});
  for (const std::string& word : arguments.operands) {
    if (looks_like_flag(word)) reject_flag(command, word);
  }
  if (dashes != words.end()) {
    arguments.operands.insert(arguments.operands.end(), dashes + 1, words.end());
  }
  if (!arguments.has("help")) check_operand_count(command, arguments.operands);
  return arguments;
}

}  // namespace drover::cli
