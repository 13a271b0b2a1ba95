#pragma once

// Bounds what a unit's commits add up to. wire/allowances.hpp has the hook tools' side.

#include "model/state.hpp"

namespace drover::model {

constexpr std::size_t longest_secret_label = 1024;
constexpr std::size_t most_secret_bytes = 32 * 1024 * 1024;  ///< Of one unit or application.

void check_secret_label(const std::string& label);

/// Throws `limit` if the commit would give an owner more than it may have. One that only removes
/// or revokes always passes.
void check_secrets_fit(const State& state, const wire::uniter::Commit& commit);

/// Takes the ports or the secrets out of a commit in which they pass their limit, and says why.
std::vector<std::string> leave_out_excess(const State& state, wire::uniter::Commit& commit);

}  // namespace drover::model
