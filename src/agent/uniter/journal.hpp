#pragma once

#include "agent/hooks/local_state.hpp"
#include "agent/station/host.hpp"

namespace drover::agent {

/// A unit's local state on disk, as JSON lines: the whole state, then each step since. A hook
/// costs two short lines, however many units its relations have.
class Journal {
 public:
  /// Reads what is there. A hook that was running counts as failed.
  Journal(Host& host, std::string unit);

  const LocalState& state() const { return state_; }

  /// Durable when it returns. After an error, only a new journal can be trusted.
  void record(const Step& step);

 private:
  void replay(const std::string& text);
  void compact();

  Host& host_;
  std::string unit_;
  LocalState state_;
  std::size_t snapshot_bytes_ = 0;  ///< 0 while the file cannot be added to.
  std::size_t step_bytes_ = 0;
};

}  // namespace drover::agent
