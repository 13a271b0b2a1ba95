#pragma once

#include "play/check/inquiry.hpp"

namespace drover::play::check {

/// Reports each `notify` of the play that no handler answers. `faults` are those of its playbook.
void check_notifications(Inquiry& inquiry, const Viewpoint& viewpoint, const Survey& survey,
                         const playbook::Faults& faults);

}  // namespace drover::play::check
