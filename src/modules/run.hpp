#pragma once

#include "modules/protocol.hpp"

namespace drover::modules {

/// Runs the module and blocks until it is done. It never throws: a failure is a result with
/// `failed`. Every result has `changed`.
///
/// One call at a time, in a process with a single thread: it sets the process's environment for
/// the length of the call, and forks for a timeout or an async job. Calls that are to run side by
/// side need a process each. It neither reads nor writes the standard descriptors, needs SIGCHLD
/// at its default and SIGPIPE ignored, and reaps only the children that it started.
data::Dict run_call(const Call& call);

/// From now on SIGTERM, SIGHUP and SIGINT end this process, after killing the running call's
/// command with all that it started, and removing its half-written file. Async jobs, and whatever
/// finished calls left in the background, go on. A process that runs calls does this once; a call
/// is then stopped by sending that process SIGTERM.
void end_calls_on_signals();

}  // namespace drover::modules
