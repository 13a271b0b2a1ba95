#pragma once

// What Ansible's filters and tests share in handling a call.

#include "jinja/functions.hpp"

namespace drover::jinja::ansible {

/// The input of a function that takes nothing else.
Value sole_input(const Call& call);

/// The first `count` positional arguments and all keywords, for a function that takes any number.
Call leading_arguments(const Call& call, std::size_t count);

/// An int, a float or a bool, as a float.
std::optional<double> number_in(const Value& value);

void warn(const Call& call, const std::string& message);

}  // namespace drover::jinja::ansible
