#pragma once

#include "agent/link/link.hpp"
#include "simulation/checks/promises.hpp"
#include "wire/client_facade.hpp"

namespace drover::simulation {

/// The model's user, who gives one command at a time and remembers what each answer promised.
class Operator {
 public:
  Operator(World& world, Auditor& auditor);

  /// Stays connected to the model for as long as `script` runs.
  Task<void> run(Task<void> script) { return async::race(link_.run(), std::move(script)); }

  /// Sends a request once, as the command line does. Gives the answer if it was acknowledged.
  template <typename Method>
  Task<std::optional<typename Method::Out>> command(std::string kind, Method method,
                                                    typename Method::In request,
                                                    Effect effect = {}) {
    const std::optional<Json> answer = co_await send(std::move(kind),
                                                     {.facade = method.facade,
                                                      .version = method.version,
                                                      .method = method.name,
                                                      .items = {to_json(request)}},
                                                     std::move(effect));
    if (!answer) co_return std::nullopt;
    co_return from_json<typename Method::Out>(*answer);
  }

  /// Makes sure that the controller has the charm, if the faults let it.
  Task<void> upload(const charm::Archive& archive);

  /// Reads the model's status, and checks it against the promises.
  Task<wire::ModelStatus> look();

  /// Waits as `drover wait` does, and does what it advises when it gives up.
  Task<void> settle();

  /// Does what `drover wait` would advise, every so often, until it is cancelled.
  Task<void> keep_mending();

  Promises promises;

 private:
  Task<std::optional<Json>> send(std::string kind, wire::Request request, Effect effect);
  Task<void> mend();

  World& world_;
  Stage& stage_;
  agent::Link link_;
};

}  // namespace drover::simulation
