#pragma once

#include "agent/hooks/remote_state.hpp"

namespace drover::agent {

/// The first unit of each kind that a charm has yet to be told of, or nothing.
struct MemberNews {
  std::string departed;
  std::string missed;  ///< It changed while the uniter was down.
  std::string joined;
  std::string changed;
};

/// This runs before every hook, so it passes over the two sorted lists once, side by side.
MemberNews news_since(const Versions& told, const RemoteMembers& members);

}  // namespace drover::agent
