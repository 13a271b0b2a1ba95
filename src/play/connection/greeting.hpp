#pragma once

#include "play/connection/connections.hpp"
#include "remote/conversation.hpp"

namespace drover::play {

/// The command that gives a shell as the other user.
std::vector<std::string> become_words(const Become& become, const std::string& mark);

/// Shell text that runs `script` as the other user. The script gets `argument`, which is shell
/// text too, as its $1. Throws `not_supported` for an unknown method.
std::string as_other_user(const Become& become, const std::string& mark, const std::string& script,
                          const std::string& argument = "");

/// The start of a conversation with a shell: passes over login noise, answers the password
/// prompt of a `become`, and gives the lines that start with the mark.
class Greeting {
 public:
  Greeting(remote::Conversation& shell, std::string mark, std::optional<Become> become)
      : shell_(shell), mark_(std::move(mark)), become_(std::move(become)) {}

  /// What follows the mark on its line, or none if the shell ended first. Throws `denied` if a
  /// password is asked for that is missing or wrong.
  Task<std::optional<std::string>> next_line();

  /// The output after the last line.
  std::string take_rest() { return std::exchange(output_, {}); }

  /// Once the shell has ended: its status, and all that it said.
  int status() const { return status_; }
  std::string complaint() const;

 private:
  void answer_prompt();

  remote::Conversation& shell_;
  std::string mark_;
  std::optional<Become> become_;
  std::string output_;
  std::string errors_;
  bool has_sent_password_ = false;
  int status_ = 0;
};

}  // namespace drover::play
