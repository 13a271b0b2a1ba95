#pragma once

#include "play/survey/survey.hpp"
#include "playbook/precedence.hpp"

namespace drover::play {

/// Something that gives a variable a value only as the play runs.
struct Setter {
  std::string variable;
  std::string how;  ///< "set_fact", "register", "include_vars", "vars_files", "loop" or "facts".
  playbook::Level rank = playbook::Level::remembered;
  std::string task;
  data::Origin origin;
  data::Origin definition;  ///< In the file that would be read, if one would.
  bool would_win = true;    ///< Over what is defined from the start.
};

std::vector<Setter> setters_of(const std::string& name, const Viewpoint& viewpoint,
                               const Plan& plan, const Survey& survey);

}  // namespace drover::play
