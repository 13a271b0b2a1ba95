#pragma once

// How an agent comes to run its controller's drover-agent. Agents of any age make these calls, so
// they must never change their meaning.

#include "wire/envelope.hpp"

namespace drover::wire::upgrader {

/// What an agent runs.
struct Running {
  std::string processor;  ///< As `uname -m` has it.
  std::string stamp;      ///< Spares hashing where the program is the controller's very file.
  std::string digest;     ///< Empty until the controller has asked for it.
};
DROVER_FIELDS(Running, processor, stamp, digest)

struct Read {
  std::string processor;
  std::string digest;
  std::int64_t offset = 0;
};
DROVER_FIELDS(Read, processor, digest, offset)

struct Failure {
  std::string processor;
  std::string digest;  ///< Of the program that did not work.
  std::string reason;
};
DROVER_FIELDS(Failure, processor, digest, reason)

/// Gives the digest of another program once it is this agent's turn to run that, which may be
/// never. An empty answer asks for the agent's own digest.
inline constexpr Method<Running, std::string> await_turn{"Upgrader", "AwaitTurn"};

/// A piece of the program, in base64. An empty one is its end.
inline constexpr Method<Read, std::string> read{"Upgrader", "Read"};

/// Halts the upgrade of the model's agents.
inline constexpr Method<Failure, Nothing> fail{"Upgrader", "Fail"};

}  // namespace drover::wire::upgrader
