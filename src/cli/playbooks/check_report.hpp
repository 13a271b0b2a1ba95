#pragma once

#include "cli/console.hpp"
#include "play/check/report.hpp"

namespace drover::cli {

/// With the paths of files in the present folder given from there.
Error with_short_paths(Error error);

/// Unless `lists_all`, only the first few places of a warning or of a need for Python are named.
void show_check_report(const Console& console, const play::check::Report& report, bool lists_all);

/// One JSON object a line, as docs/reference/checking.md describes.
void show_check_events(const Console& console, const play::check::Report& report);

}  // namespace drover::cli
