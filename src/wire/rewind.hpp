#pragma once

namespace drover::wire {

/// Among a status's notes while a rewind waits to be accepted. `accept-rewind` looks for it.
constexpr const char* rewind_note =
    "the store was rewound: some instances are newer than it, so none that it does not know "
    "will be stopped. Put the newer store back, or run `drover accept-rewind` to stop them";

}  // namespace drover::wire
