#pragma once

#include "play/options.hpp"
#include "role/running/announcer.hpp"
#include "role/running/situation.hpp"
#include "role/running/transcript.hpp"

namespace drover::role {

/// Runs a playbook on this machine. `residence` needs only what differs between runs; its
/// variables go over the situation's. A failure is in the transcript, and is not thrown.
Task<Transcript> run_here(const Situation& situation, fs::path playbook, play::Residence& residence,
                          Announcer* announcer = nullptr);

}  // namespace drover::role
