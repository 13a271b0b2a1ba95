#pragma once

#include <variant>

#include "agent/hooks/remote_state.hpp"

namespace drover::agent {

struct EnterScope {
  int relation = 0;
};
struct LeaveScope {
  int relation = 0;
};
struct ReleaseStorage {
  std::string id;
};
struct Resign {};
struct ReportTerminated {};
struct Die {};

/// A hook is run; a step is only written down.
using Operation =
    std::variant<Hook, Step, EnterScope, LeaveScope, ReleaseStorage, Resign, ReportTerminated, Die>;

/// What a unit does next, or nothing if it can only wait. No hook may be running.
std::optional<Operation> next_operation(const LocalState& local, const RemoteState& remote);

}  // namespace drover::agent
