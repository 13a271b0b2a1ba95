#pragma once

#include "cli/playbooks/output/screen.hpp"

namespace drover::cli {

using EventShower = std::function<void(const play::Event&)>;

// Each shows events in one of `DisplayOptions::Style`. Notices are shown apart, save in JSON lines.
EventShower task_lines_on(Screen& screen, const DisplayOptions& options);
EventShower adhoc_lines_on(Screen& screen, const DisplayOptions& options);
EventShower json_lines_on(Screen& screen);
EventShower json_document_on(Screen& screen, const DisplayOptions& options);

// These follow the same events, beside the style.
EventShower failure_summary_on(Screen& screen);
EventShower timer_on(Screen& screen);
EventShower task_times_on(Screen& screen, const settings::Settings& settings);
EventShower role_times_on(Screen& screen, const settings::Settings& settings);
EventShower junit_report(const settings::Settings& settings, data::Warn warn);

// For `--profile`.
void show_profile_text(Screen& screen, const play::Profile& profile);
data::Dict profile_fields(const play::Profile& profile);

}  // namespace drover::cli
