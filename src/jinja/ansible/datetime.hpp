#pragma once

#include "jinja/ansible/moment.hpp"
#include "jinja/functions.hpp"

namespace drover::jinja::ansible {

/// Python's `datetime`, with its attributes, methods and arithmetic.
Value make_datetime(const Moment& moment);

}  // namespace drover::jinja::ansible
