#pragma once

#include "play/options.hpp"

namespace drover::play {

// These give Ansible's exit status: 0, 2 if a host failed, 4 if one was unreachable. A fault in
// the playbook itself is thrown.

Task<int> run_playbooks(RunOptions options, std::vector<fs::path> playbooks);

/// One play, given as it would be written: that of `drover adhoc`.
Task<int> run_one_play(RunOptions options, data::Value play);

/// What `--syntax-check`, `--list-hosts`, `--list-tasks` and `--list-tags` show.
struct PlayOutline {
  struct Step {
    std::string name;
    std::vector<std::string> tags;
  };
  std::string name;
  std::vector<std::string> patterns;
  std::vector<std::string> tags;
  std::vector<std::string> hosts;
  std::vector<Step> tasks;  ///< Those that the tags select.
};
std::vector<PlayOutline> outline_playbook(const RunOptions& options, const fs::path& playbook);

}  // namespace drover::play
