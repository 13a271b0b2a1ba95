#include "cli/playbooks/argparse.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "base/text.hpp"

namespace drover::cli {
namespace {

class ArgparseReader {
 public:
  ArgparseReader(const CommandSpec& command, std::span<const std::string> words)
      : flags_(command.flags), words_(words) {
    flags_.push_back({.names = "-h,--help"});
    flags_.push_back({.names = "--version"});
    for (const Flag& flag : flags_) {
      for (const std::string& spelling : flag.spellings()) by_spelling_[spelling] = &flag;
    }
  }

  Arguments read() {
    while (!words_.empty()) {
      const std::string& word = take();
      if (word == "--") break;
      if (!looks_like_flag(word)) {
        arguments_.operands.push_back(word);
      } else if (word.starts_with("--")) {
        read_long(word);
      } else {
        read_short(word);
      }
    }
    arguments_.operands.insert(arguments_.operands.end(), words_.begin(), words_.end());
    return arguments_;
  }

 private:
  const std::string& take() {
    const std::string& word = words_.front();
    words_ = words_.subspan(1);
    return word;
  }

  static bool looks_like_flag(const std::string& word) {
    return word.size() > 1 && word.starts_with('-') && !parse_integer(word);
  }

  const Flag& find(const std::string& spelling) const {
    if (by_spelling_.contains(spelling)) return *by_spelling_.at(spelling);
    std::set<const Flag*> candidates;
    std::vector<std::string> names;
    for (const auto& [name, flag] : by_spelling_) {
      // `--pr` means `--private-key` to Ansible, so a flag that it lacks needs a letter more.
      if (name == "--profile" && !spelling.starts_with("--pro")) continue;
      if (name.starts_with(spelling) && candidates.insert(flag).second) names.push_back(name);
    }
    if (candidates.size() == 1) return **candidates.begin();
    if (!candidates.empty()) {
      throw Error(ErrorKind::invalid, "{} could be any of {}", spelling, join(names, ", "));
    }
    throw Error(ErrorKind::invalid, "unrecognized arguments: {}", spelling)
        .with_hint("--help lists the flags")
        .with_nearest(spelling, keys_of(by_spelling_));
  }

  void record(const Flag& flag, const std::string& spelling, std::optional<std::string> value) {
    if (!flag.refusal.empty()) {
      throw Error(ErrorKind::not_supported, "drover does not support {}", spelling)
          .with_hint("{}", flag.refusal);
    }
    if (flag.value.empty() && value) throw Error(ErrorKind::invalid, "{} takes no value", spelling);
    if (!flag.value.empty() && !value) {
      // A word with a space is a value, so that `--ssh-extra-args '-o X=y'` works.
      if (words_.empty() || (looks_like_flag(words_[0]) && words_[0].find(' ') == words_[0].npos)) {
        throw Error(ErrorKind::invalid, "{} needs a value: {}", spelling, flag.value)
            .with_hint("write one that begins with a dash as --{}=VALUE", flag.key());
      }
      value = take();
    }
    arguments_.flags[flag.key()].push_back(value.value_or(""));
  }

  void read_long(const std::string& word) {
    const std::size_t equals = word.find('=');
    const std::string spelling = word.substr(0, equals);
    record(find(spelling), spelling,
           equals == word.npos ? std::nullopt : std::optional(word.substr(equals + 1)));
  }

  void read_short(const std::string& word) {
    for (std::size_t at = 1; at < word.size(); ++at) {
      const std::string spelling{'-', word[at]};
      const Flag& flag = find(spelling);
      if (!flag.value.empty() && at + 1 < word.size()) {
        return record(flag, spelling, word.substr(at + (word[at + 1] == '=' ? 2 : 1)));
      }
      record(flag, spelling, std::nullopt);
    }
  }

  std::vector<Flag> flags_;
  std::map<std::string, const Flag*> by_spelling_;
  std::span<const std::string> words_;
  Arguments arguments_;
};

}  // namespace

Arguments parse_like_argparse(const CommandSpec& command, const std::vector<std::string>& words) {
  Arguments arguments = ArgparseReader(command, words).read();
  if (arguments.has("help") || arguments.has("version")) return arguments;
  if (arguments.operands.size() < command.operands.least) {
    throw Error(ErrorKind::invalid, "the following arguments are required: {}",
                command.operands.usage)
        .with_hint("usage: {}", command.usage());
  }
  if (arguments.operands.size() > command.operands.most) {
    throw Error(ErrorKind::invalid, "unrecognized arguments: {}",
                arguments.operands[command.operands.most])
        .with_hint("usage: {}", command.usage());
  }
  return arguments;
}

}  // namespace drover::cli
