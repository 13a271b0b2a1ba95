#pragma once

#include "cli/playbooks/output/screen.hpp"

namespace drover::cli {

/// Shows one event in one of `DisplayOptions::Style`. Notices are shown apart, in all but JSON.
using EventShower = std::function<void(const play::Event&)>;

EventShower task_lines_on(Screen& screen, const DisplayOptions& options);
EventShower adhoc_lines_on(Screen& screen, const DisplayOptions& options);
EventShower json_lines_on(Screen& screen);

}  // namespace drover::cli
