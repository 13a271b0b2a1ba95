#pragma once

// What a command is made of. The parser and the help are both derived from this description.

#include <limits>

#include "async/clock.hpp"
#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "controller/home/home.hpp"

namespace drover::cli {

constexpr int exit_failed = 1;
constexpr int exit_usage = 2;
constexpr int exit_provider_unusable = 3;  ///< So that a script can fall back to another one.

/// One run of a command, and all that it may touch.
struct Invocation {
  Arguments arguments;
  controller::Home home;
  Console& console;
  async::Clock& clock;
  async::Worker& tasks;  ///< Its children end when the command does.
  std::string typed;     ///< The command and its operands, without the values of KEY=VALUE.

  /// If the command throws while this is still 0, it exits with `exit_failed`.
  int exit_status = 0;

  /// Shows an error that fails the command without ending it.
  void fail(const Error& error);
};

struct Flag {
  std::string names;  ///< "-n,--num-units"
  std::string value;  ///< What help calls its value. Empty for a switch.
  std::string help;   ///< Empty keeps it out of the help.
  bool repeats = false;
  std::string implied;  ///< If set, the value may be left out, and is then this.
  std::string refusal;  ///< If set, it is a flag of Juju's that drover lacks, and this is the hint.

  std::vector<std::string> spellings() const;

  /// "-n, --num-units N"
  std::string usage() const;

  /// Its name in `Arguments`.
  std::string key() const;
};

/// A flag of Juju's that drover lacks. `hint` says what to do without it.
Flag unsupported(std::string names, std::string hint);

/// Takes the place of $DROVER_HOME when drover runs itself, since sudo drops the environment.
Flag home_flag();

constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

struct Operands {
  std::string usage;  ///< "CHARM [APPLICATION]"
  std::size_t least = 0;
  std::size_t most = 0;
  bool ends_flags = false;              ///< All words after the first operand are operands too.
  const char* hint_for_more = nullptr;  ///< For one too many, in place of the usage.
};

struct CommandSpec {
  std::string name;
  std::vector<std::string> aliases;
  Operands operands;
  std::string summary;
  std::string details;  ///< Paragraphs, which the help wraps.
  std::vector<std::string> examples;
  std::vector<Flag> flags;
  Task<void> (*run)(Invocation&) = nullptr;

  std::string usage() const;
};

struct CommandGroup {
  std::string title;  ///< Empty for the commands that only drover itself runs.
  std::vector<CommandSpec> commands;
};

}  // namespace drover::cli
