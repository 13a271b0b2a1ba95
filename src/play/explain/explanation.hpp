#pragma once

#include "play/explain/definitions.hpp"
#include "play/explain/setters.hpp"

namespace drover::play {

/// A play, or in it a role or a task.
struct Whereabouts {
  std::string play;
  std::string role;
  std::string task;
  auto operator<=>(const Whereabouts&) const = default;
};

/// One value that a variable has for a host. Whatever came of a vault is masked.
struct Answer {
  std::vector<Whereabouts> where;
  std::optional<data::Value> value;
  std::string problem;            ///< Why there is no value.
  std::optional<Definition> won;  ///< None if it is undefined.
  Definitions lost;               ///< Highest first.

  /// The variables that its templates read, with the definitions that won.
  std::vector<std::pair<std::string, std::optional<Definition>>> uses;
};

/// For hosts that have the same answers.
struct Explanation {
  std::vector<std::string> hosts;
  std::vector<Answer> answers;
  std::vector<Setter> setters;  ///< Of the variable, and of those that it uses.
  std::string nearest;          ///< A name that is defined, if nothing defines or sets this one.
};

/// All but its hosts, as docs/reference/checking.md describes it for JSON.
data::Dict fields_of(const Explanation& explanation);

}  // namespace drover::play
