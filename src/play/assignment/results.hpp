#pragma once

#include "data/loader.hpp"
#include "play/events/events.hpp"

namespace drover::play::tasks {

/// Whether the result has this field, and it is true.
bool says(const data::Dict& result, std::string_view field);

data::Dict failure(std::string message);
Ending ending_of(const data::Dict& result);

/// Adds what every result of an action has: `changed`, `failed`, `stdout_lines` and the like.
void complete_result(data::Dict& result);

/// Whether the variable says how to connect, or is one that the engine sets itself.
bool is_reserved_fact(std::string_view name);

constexpr const char* discovered_python_fact = "discovered_interpreter_python";

/// Takes out of a host's result the facts that would steer drover itself: a host must not choose
/// where later tasks connect, or what is run on the control node.
void drop_reserved_facts(data::Dict& result, const data::Warn& warn);

/// All that `no_log` lets through.
data::Dict censored(const data::Dict& result);
Error censored(const Error& error);

/// The result of a whole loop.
data::Dict sum_of_items(data::List item_results);

}  // namespace drover::play::tasks
