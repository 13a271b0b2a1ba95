#pragma once

#include <map>
#include <memory>

#include "async/clock.hpp"
#include "wire/entities.hpp"

namespace drover::agent {

/// Shell commands whose input and output pass in pieces, for `drover ssh` and `drover scp`. Output
/// is read only when it is asked for, so any amount costs bounded memory.
class Sessions {
 public:
  Task<wire::ExecResult> converse(wire::ExecCommand command);

  /// Returns when the session is over, and ends one that its user has left.
  Task<void> oversee(std::string id);

 private:
  class Session;

  async::SystemClock clock_;
  std::map<std::string, std::shared_ptr<Session>> open_;
};

}  // namespace drover::agent
