#pragma once

#include "jinja/functions.hpp"

namespace drover::jinja::python {

/// Each gets its receiver as the first argument.
const Functions& string_methods();

/// Null if values of that type have no such method.
const Function* find_method(const Value& receiver, std::string_view name);

/// Whether lists or dicts have a method of this name that changes them.
bool changes_in_place(std::string_view name);

/// `dict(source, **keywords)`, where the source is a mapping, a list of pairs or none.
Dict make_dict(const Value& source, const Dict& keywords);

}  // namespace drover::jinja::python
