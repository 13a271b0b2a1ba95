#pragma once

// What `remove-unit`, `remove-application` and `remove-machine` have in common.

#include "cli/calls/connection.hpp"

namespace drover::cli {

struct RemovalKind {
  const char* noun;
  wire::Method<wire::client::Remove, Nothing> method;

  /// Says what goes with the named one. Throws if it is not there, or cannot go.
  std::function<std::string(const wire::ModelStatus& model, const std::string& name,
                            const Arguments& arguments)>
      describe;
};

/// The flags that all three have, and then `more`.
std::vector<Flag> removal_flags(const std::vector<Flag>& more);

/// Checks every operand, asks, and begins to remove them.
Task<void> remove_operands(Invocation& call, RemovalKind kind);

}  // namespace drover::cli
