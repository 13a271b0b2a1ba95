#pragma once

// Each machine has an address in 127.0.0.0/8 that no other machine on the host has, whichever
// model, home or user that one belongs to. A claim is an abstract socket named after the address:
// it has the same reach as the address, needs no file on the host, and ends with its holder.

#include <string>

#include "base/files.hpp"
#include "base/random.hpp"

namespace drover::provider {

/// Empty if somebody else holds it.
Descriptor claim_loopback_address(const std::string& address);

/// One that nobody holds. It is drawn from 15 million, so that it is most unlikely to be that of a
/// machine which is down.
std::string free_loopback_address(Random& random);

}  // namespace drover::provider
