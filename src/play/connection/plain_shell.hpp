#pragma once

// What the bridge needs of a host on which no helper can run. It takes only a POSIX `sh` and `cat`
// there. Each call logs in anew, as `raw` does.

#include "play/connection/connections.hpp"

namespace drover::play {

/// Runs shell text, and gives its `status`, `output` and `error`.
Task<data::Dict> execute_by_shell(std::shared_ptr<Remote> remote, std::string command,
                                  std::string input);

/// A new file is private. `content` gives piece after piece, and at last an empty one.
Task<void> put_by_shell(std::shared_ptr<Remote> remote, std::function<std::string()> content,
                        std::string path);

Task<void> fetch_by_shell(std::shared_ptr<Remote> remote, std::string path,
                          std::function<void(std::string_view)> sink);

}  // namespace drover::play
