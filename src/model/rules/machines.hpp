#pragma once

#include "model/draft.hpp"

namespace drover::model {

/// The model's constraints fill in what `constraints` leaves open. Only a pool takes a `placement`.
std::string add_machine(Draft& draft, const wire::Constraints& constraints = {},
                        const std::string& label = "", const std::string& placement = "");

/// Gives a machine its instance, and the secret for the agent that is about to be installed.
/// Returns false, changing nothing, if an agent has started there or the machine is not alive.
bool record_instance(Draft& draft, const std::string& machine, const std::string& instance,
                     const wire::Addresses& addresses, const std::string& secret_hash);

/// Counts one more failure of the provider; an empty `error` clears them.
void record_provider_error(Draft& draft, const std::string& machine, const std::string& error);

/// Says why the provider cannot reach the machine yet, which is no failure so far.
void record_provider_delay(Draft& draft, const std::string& machine, const std::string& cause);

/// An agent reports in. Throws `denied` if its secret has been replaced meanwhile.
void start_machine(Draft& draft, const wire::machiner::Start& report,
                   const std::string& secret_hash);

/// Keeps new machines clear of the numbers up to `highest`, which instances already carry.
void record_rewind(Draft& draft, int highest);
void accept_rewind(Draft& draft);

/// Once the instances that showed it are stopped.
void forget_rewind(Draft& draft);

}  // namespace drover::model
