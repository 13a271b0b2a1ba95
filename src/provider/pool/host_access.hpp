#pragma once

// What is done on a claimed host. The host carries a mark that says whose it is, and nothing is
// changed there unless that is this claim's.

#include "async/clock.hpp"
#include "provider/pool/pool.hpp"
#include "provider/server/server_agent.hpp"
#include "remote/ssh.hpp"

namespace drover::provider {

remote::SshTarget ssh_target_of(const PoolHost& host);

/// As root. Every command fails if the host does not have the claim's mark.
std::unique_ptr<remote::Communicator> reach_marked_host(const PoolHost& host);

struct HostSurvey {
  ServerFacts facts;
  wire::Addresses addresses;
};

/// Changes nothing. Throws `refused` if the host is another's.
Task<HostSurvey> survey_host(PoolHost host);

/// Repeatable. An earlier machine's units are moved aside, so that the new agent never sees them.
Task<void> mark_host(PoolHost host);

/// The error with the host's name, and with what to do about a failure of ssh.
Error host_failure(const std::string& host, const Error& error);

/// Waits until nobody else, in any process of this home, is at work on the host.
Task<Descriptor> take_turn_on_host(async::Clock& clock, const Pool& pool, std::string host);

/// Takes the agent, the table and the mark off a host that is releasing, and records it as
/// released. Otherwise records why not, and throws that.
Task<void> finish_release(async::Clock& clock, Pool& pool, std::string host);

}  // namespace drover::provider
