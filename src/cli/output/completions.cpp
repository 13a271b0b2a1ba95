#include "cli/output/completions.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "base/text.hpp"

namespace drover::cli {
namespace {

/// Each long flag that the help shows, with that help.
std::map<std::string, std::string> long_flags_of(const CommandSpec& command) {
  std::map<std::string, std::string> flags{{"--help", "explain this command"}};
  for (const Flag& flag : command.flags) {
    for (const std::string& spelling : flag.spellings()) {
      if (!flag.help.empty() && spelling.starts_with("--")) flags[spelling] = flag.help;
    }
  }
  return flags;
}

std::vector<std::string> every_name_of(const CommandSpec& command) {
  std::vector<std::string> names{command.name};
  names.insert(names.end(), command.aliases.begin(), command.aliases.end());
  return names;
}

/// As zsh's `_describe` takes them.
std::string described_words(const std::map<std::string, std::string>& words) {
  std::string list;
  for (const auto& [word, meaning] : words) list += " " + shell_quote(word + ":" + meaning);
  return list;
}

/// Unlike `sh`, fish has escapes within single quotes.
std::string fish_quote(std::string text) {
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "'", "\\'");
  return "'" + text + "'";
}

}  // namespace

std::string bash_completions(const std::vector<CommandSpec>& commands) {
  std::vector<std::string> names;
  std::string cases;
  for (const CommandSpec& command : commands) {
    names.push_back(command.name);
    cases += fmt::format("      {}) words='{}' ;;\n", join(every_name_of(command), " | "),
                         join(keys_of(long_flags_of(command)), " "));
  }
  return fmt::format(R"(_drover() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)) || [[ ${{COMP_WORDS[1]}} == help ]]; then
    words='{}'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _drover drover
)",
                     join(names, " "), cases);
}

std::string zsh_completions(const std::vector<CommandSpec>& commands) {
  std::map<std::string, std::string> summaries;
  std::string cases;
  for (const CommandSpec& command : commands) {
    summaries[command.name] = command.summary;
    cases += fmt::format("      {}) choices=({} ) ;;\n", join(every_name_of(command), " | "),
                         described_words(long_flags_of(command)));
  }
  return fmt::format(R"(#compdef drover
_drover() {{
  local -a choices
  if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    choices=({} )
  elif [[ $PREFIX == -* ]]; then
    case $words[2] in
{}    esac
  fi
  if (($#choices)); then _describe drover choices; else _files; fi
}}
if [[ $funcstack[1] == _drover ]]; then _drover "$@"; else compdef _drover drover; fi
)",
                     described_words(summaries), cases);
}

std::string fish_completions(const std::vector<CommandSpec>& commands) {
  std::string script = R"(function __drover_runs
    set -l words (commandline -opc)
    contains -- "$words[2]" $argv
end
)";
  for (const CommandSpec& command : commands) {
    script += fmt::format("complete -c drover -f -n '__drover_runs \"\" help' -a {} -d {}\n",
                          command.name, fish_quote(command.summary));
    for (const auto& [flag, help] : long_flags_of(command)) {
      script += fmt::format("complete -c drover -n '__drover_runs {}' -l {} -d {}\n",
                            join(every_name_of(command), " "), flag.substr(2), fish_quote(help));
    }
  }
  return script;
}

}  // namespace drover::cli
