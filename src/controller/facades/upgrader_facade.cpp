#include "wire/upgrader_facade.hpp"

#include "base/digest.hpp"
#include "controller/facades/facades.hpp"
#include "controller/upgrades/agent_programs.hpp"

namespace drover::controller {
namespace {

/// Only in the model's log, which is bounded, since an agent can bring this about at will.
void tell_of_upgrade(Session& session, wire::LogLevel level, const std::string& news) {
  session.host().log_book().append(
      {{session.lobby().world.clock.now(), "controller", level, "upgrader",
        fmt::format("machine {} {}", session.machine(), news)}});
  session.host().events().note_troubles();
}

/// An agent with nothing to do stays in this call, and makes it again on its next connection.
Task<std::string> await_upgrade_turn(Session& session, wire::upgrader::Running running) {
  AgentPrograms& programs = session.lobby().agent_programs;
  Upgrade& upgrade = session.host().upgrade();
  if (programs.has(running.processor) && running.stamp != programs.stamp(running.processor)) {
    if (running.digest.empty()) co_return "";
    const std::string wanted = co_await programs.digest(running.processor);
    // A machine that is removed meanwhile would never give its turn back.
    while (running.digest != wanted && session.is_agent()) {
      if (upgrade.take_turn(session.machine(), running.processor)) {
        tell_of_upgrade(session, wire::LogLevel::info, "is to fetch the controller's agent");
        co_return wanted;
      }
      co_await upgrade.changed().wait();
    }
  }
  if (upgrade.succeed(session.machine())) {
    tell_of_upgrade(session, wire::LogLevel::info, "now runs the controller's agent");
  }
  co_await async::forever();
  co_return "";
}

Task<std::string> read_agent_program(Session& session, wire::upgrader::Read request) {
  AgentPrograms& programs = session.lobby().agent_programs;
  if (co_await programs.digest(request.processor) != request.digest) {
    throw Error(ErrorKind::not_found, "the controller has another agent by now");
  }
  co_return to_base64(programs.piece(request.processor, request.offset));
}

/// The failure of an earlier controller's program says nothing of this one's.
Task<void> halt_upgrade(Session& session, wire::upgrader::Failure failure) {
  constexpr std::size_t longest_reason = 500;
  AgentPrograms& programs = session.lobby().agent_programs;
  if (!programs.has(failure.processor)) co_return;
  if (co_await programs.digest(failure.processor) != failure.digest) co_return;
  const std::string reason = valid_utf8(failure.reason.substr(0, longest_reason));
  session.host().upgrade().fail(session.machine(), reason);
  tell_of_upgrade(session, wire::LogLevel::error, "halts the upgrade of the agents: " + reason);
}

}  // namespace

void add_upgrader_facade(Facades& facades) {
  add_for_agent(facades, wire::upgrader::await_turn, any_item, await_upgrade_turn);
  add_for_agent(facades, wire::upgrader::read, any_item, read_agent_program);
  add_for_agent(facades, wire::upgrader::fail, any_item, halt_upgrade);
}

}  // namespace drover::controller
