#pragma once

// Calls to the modules in powershell/.

#include "play/connection/connections.hpp"

namespace drover::play::windows {

/// A call, and the content of the file that it is about.
struct Errand {
  modules::Call call;

  /// Null for none. It gives a stream, and is asked only when that stream's turn has come.
  std::function<std::function<std::string()>()> open_content;
};

/// Runs them in order, in one start of PowerShell, and gives a result for each.
Task<std::vector<data::Dict>> run_errands(Remote& host, std::vector<Errand> errands);

}  // namespace drover::play::windows
