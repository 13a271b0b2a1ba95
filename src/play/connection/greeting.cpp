#include "play/connection/greeting.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "base/text.hpp"
#include "data/collections.hpp"
#include "data/python.hpp"

namespace drover::play {
namespace {

std::string sudo_prompt(const std::string& mark) {
  return "password for " + mark + ":";
}

/// It is in the host's language: an unfinished line that ends in a colon. So is the start of a
/// complaint, which su writes in pieces.
bool is_su_prompt(const std::string& line) {
  return !line.starts_with("su:") && (line.ends_with(':') || line.ends_with("："));
}

/// sudo's flags without `-n`, in any of its spellings, since that forbids asking for a password.
std::vector<std::string> allowing_a_prompt(std::vector<std::string> flags) {
  constexpr std::string_view letters_with_value = "aCcDghpRrTtUu";
  std::vector<std::string> kept;
  for (std::string& flag : flags) {
    if (flag.starts_with("--")) {
      // sudo takes any start of a long flag that fits no other.
      const bool forbids_prompt =
          flag.starts_with("--non") && std::string_view("--non-interactive").starts_with(flag);
      if (forbids_prompt) continue;
    } else if (flag.starts_with('-')) {
      const std::size_t value_at = std::min(flag.find_first_of(letters_with_value), flag.size());
      flag =
          boost::algorithm::erase_all_copy(flag.substr(0, value_at), "n") + flag.substr(value_at);
      if (flag == "-") continue;
    }
    kept.push_back(std::move(flag));
  }
  return kept;
}

}  // namespace

std::vector<std::string> become_words(const Become& become, const std::string& mark) {
  const std::string method(data::without_core_collection(become.method));
  if (method != "sudo" && method != "su") {
    throw Error(ErrorKind::not_supported, "the become method '{}' is not supported", become.method)
        .with_nearest(become.method, {"sudo", "su"});
  }
  std::vector<std::string> words =
      data::split_like_shell(become.program.empty() ? method : become.program);
  const std::string usual_flags = method == "sudo" ? "-H -S -n" : "";
  std::vector<std::string> flags = data::split_like_shell(become.flags.value_or(usual_flags));
  if (method == "sudo" && !become.password.empty()) flags = allowing_a_prompt(std::move(flags));
  words.insert(words.end(), flags.begin(), flags.end());
  if (method == "su") {
    if (become.user.starts_with('-')) {
      throw Error(ErrorKind::invalid, "'{}' is not a user's name", become.user);
    }
    words.push_back(become.user);
  } else {
    words.insert(words.end(), {"-S", "-p", sudo_prompt(mark), "-u", become.user, "/bin/sh"});
  }
  return words;
}

std::string as_other_user(const Become& become, const std::string& mark, const std::string& script,
                          const std::string& argument) {
  std::string text;
  for (const std::string& word : become_words(become, mark)) text += shell_quote(word) + " ";
  // `sudo -i` hands its words to a login shell, which expands each $NAME in them, quoted or not.
  const std::string word = boost::algorithm::replace_all_copy(shell_quote(script), "$", "$''");
  return fmt::format("{}-c {}\" {}\"", text, shell_quote("exec /bin/sh -c " + word + " sh"),
                     argument);
}

Task<std::optional<std::string>> Greeting::next_line() {
  using Kind = remote::Conversation::Piece::Kind;
  constexpr std::size_t most_noise = std::size_t{1024} * 1024;
  for (;;) {
    const std::size_t start = output_.find(mark_ + " ");
    const std::size_t end = start == std::string::npos ? start : output_.find('\n', start);
    if (end != std::string::npos) {
      std::string line = output_.substr(start, end - start).substr(mark_.size() + 1);
      output_.erase(0, end + 1);
      co_return line;
    }
    if (output_.size() + errors_.size() > most_noise) {
      throw Error(ErrorKind::limit, "the host's login printed more than 1 MB");
    }
    const remote::Conversation::Piece piece = co_await shell_.next();
    if (piece.kind == Kind::end) {
      status_ = piece.status;
      co_return std::nullopt;
    }
    (piece.kind == Kind::output ? output_ : errors_) += piece.bytes;
    if (become_ && piece.kind == Kind::error) answer_prompt();
  }
}

void Greeting::answer_prompt() {
  const std::string last_line = trim(split(errors_, '\n').back());
  const bool is_prompt = data::without_core_collection(become_->method) == "su"
                             ? is_su_prompt(last_line)
                             : last_line.ends_with(sudo_prompt(mark_));
  if (!is_prompt) return;
  if (become_->password.empty() || has_sent_password_) {
    throw Error(ErrorKind::denied, "{} {} password", has_sent_password_ ? "Incorrect" : "Missing",
                become_->method)
        .with_hint("give it with --ask-become-pass, or as ansible_become_password");
  }
  errors_.clear();
  has_sent_password_ = true;
  shell_.write(become_->password + "\n");
}

std::string Greeting::complaint() const {
  return valid_utf8(trim(errors_ + output_));
}

}  // namespace drover::play
