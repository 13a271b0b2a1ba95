#pragma once

#include "data/date.hpp"
#include "jinja/ansible/moment.hpp"
#include "jinja/functions.hpp"

namespace drover::jinja::ansible {

/// Python's `datetime`, with its attributes, methods and arithmetic.
Value make_datetime(const Moment& moment);

/// The same for a `date` or `datetime` that YAML gave.
Value make_datetime(const data::Date& date);

}  // namespace drover::jinja::ansible
