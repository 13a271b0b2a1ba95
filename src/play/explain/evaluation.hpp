#pragma once

#include "jinja/templar.hpp"

namespace drover::play {

/// What an expression came to, with nothing of a vault in it.
struct Evaluation {
  std::optional<data::Value> value;
  std::string problem;  ///< Why there is no value.

  /// Each variable that it looked for, in order, and what it found.
  std::vector<std::pair<std::string, std::optional<data::Value>>> reads;

  /// Whether these variables would give the same.
  bool holds_for(const jinja::Variables& variables) const;
};

/// `is_in_vault` tells whether a variable is defined in an encrypted file.
Evaluation evaluate_masked(const std::string& expression, jinja::Engine& engine,
                           const jinja::Variables& variables,
                           const std::function<bool(const std::string& name)>& is_in_vault);

/// With asterisks for each `!vault` value, or with `is_in_vault` for every scalar.
data::Value with_vaults_masked(const data::Value& written, bool is_in_vault);

}  // namespace drover::play
