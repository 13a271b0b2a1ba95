#pragma once

#include "play/assignment/assignment.hpp"

namespace drover::play {

/// Runs any task but `meta`, and sends its `TaskEnded` and `Retrying` events; an include that
/// succeeds sends none, save for skipped items. Every fault is an outcome: only cancellation and
/// `interrupted` are thrown. `run_once`, `throttle` and `any_errors_fatal` are the caller's.
///
/// Two tasks are made by drover, and come here like any other: "gather_facts", with the play's
/// `gather_subset`, `gather_timeout` and `fact_path`; and a role's "validate_argument_spec", with
/// `argument_spec`, `provided_arguments` and `validate_args_context`.
Task<TaskOutcome> execute_task(RunContext& run, Assignment assignment);

/// The route that the task would take to its host, for `Connections::open_ahead`. None if it may
/// need no connection to that host (it runs on the control node, or is delegated), or if the route
/// cannot be worked out yet. It never throws.
std::optional<Route> route_ahead(RunContext& run, const Assignment& assignment);

}  // namespace drover::play
