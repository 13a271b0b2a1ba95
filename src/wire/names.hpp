#pragma once

// Entities go by their names everywhere: application "web", unit "web/0", machine "3".

#include <string>
#include <string_view>

namespace drover::wire {

bool is_application_name(std::string_view name);
bool is_unit_name(std::string_view name);
bool is_machine_id(std::string_view name);

/// These throw `invalid`, saying what such a name looks like.
void check_application_name(std::string_view name);
void check_model_name(std::string_view name);

/// "web" for "web/0".
std::string application_of(std::string_view unit);

/// "web-0" for "web/0": a unit's name where a slash cannot stand.
std::string flat_name(std::string_view unit);

}  // namespace drover::wire
