// The Machiner and Deployer facades: an agent's calls about its machine.

#include "controller/facades/facades.hpp"
#include "controller/hosting/clipping.hpp"
#include "controller/views/parties.hpp"
#include "controller/views/unit_view.hpp"
#include "model/rules/life.hpp"
#include "model/rules/machines.hpp"
#include "model/rules/storage.hpp"

namespace drover::controller {
namespace {

constexpr auto its_machine = std::mem_fn(&Session::owns_machine);

constexpr auto about_its_machine = [](const Session& session, const auto& item) {
  return session.owns_machine(item.machine);
};

/// The grant for a watcher of one of these kinds, on the agent's own machine.
auto watches_its_machine(std::set<std::string> kinds) {
  return [kinds = std::move(kinds)](const Session& session, const wire::WatchRequest& request) {
    if (!session.owns_machine(request.owner)) return false;
    return is_unknown_kind(request.kind) ||
           (kinds.contains(request.kind) && request.subject == request.owner);
  };
}

wire::Life life_of_machine(Session& session, const std::string& machine) {
  return session.state().get<model::Machine>(machine).life;
}

auto opens_as(std::string (*party_of)(const std::string&)) {
  return [party_of](Session& session, const wire::WatchRequest& request) {
    return open_for_agent(session, request, party_of(request.owner),
                          life_of_machine(session, request.owner));
  };
}

Task<void> report_start(Session& session, wire::machiner::Start report) {
  co_await session.model().change(
      [&](model::Draft& draft) { model::start_machine(draft, report, session.secret_hash()); });
}

Task<bool> end_machine(Session& session, std::string machine) {
  co_return co_await session.model().decide(
      [&](model::Draft& draft) { return model::ensure_machine_dead(draft, machine); });
}

std::set<std::string> doomed_storage_on(Session& session, const std::string& machine) {
  std::set<std::string> ids;
  for (const auto& storage :
       session.state().records<model::Storage>(model::group::storage_on(machine))) {
    if (storage->life != wire::Life::alive && storage->unit.empty()) ids.insert(storage->id);
  }
  return ids;
}

bool holds_storage(const Session& session, const std::string& id) {
  const auto storage = session.state().find<model::Storage>(id);
  return storage && session.owns_machine(storage->machine);
}

void take_agent_log(Session& session, wire::machiner::Log log) {
  // An agent cannot speak for others. The last words of a unit that has gone become the machine's.
  for (wire::LogRecord& record : log.records) {
    if (record.entity != log.machine && !session.owns_unit(record.entity)) {
      record.source = record.entity + " " + record.source;
      record.entity = log.machine;
    }
    record = clipped(std::move(record));
  }
  session.host().take_log(log.records);
}

}  // namespace

void add_machiner_facade(Facades& facades) {
  add_for_agent(facades, wire::machiner::watch,
                watches_its_machine({"machine", "model-config", wire::commands_kind}),
                opens_as(party::machiner));
  add_for_agent(facades, wire::machiner::start, about_its_machine, report_start);
  add_for_agent(facades, wire::machiner::life, its_machine, life_of_machine);
  add_for_agent(facades, wire::machiner::ensure_dead, its_machine, end_machine);
  add_for_agent(facades, wire::machiner::log, about_its_machine, take_agent_log);
  add_for_agent(
      facades, wire::machiner::finish_command,
      [](const Session& session, const wire::ExecReport& report) {
        return session.owns_machine(report.target);
      },
      [](Session& session, const wire::ExecReport& report) {
        session.host().commands().finish(report);
      });
}

void add_deployer_facade(Facades& facades) {
  add_for_agent(facades, wire::deployer::watch,
                watches_its_machine({"machine-units", "machine-storage"}),
                opens_as(party::deployer));
  add_for_agent(facades, wire::deployer::units, its_machine,
                [](Session& session, const std::string& machine) {
                  return assignments_of(session.state(), machine);
                });
  add_for_agent(facades, wire::deployer::remove, its_unit, by_rule(model::remove_dead_unit));
  add_for_agent(facades, wire::deployer::doomed_storage, its_machine, doomed_storage_on);
  add_for_agent(facades, wire::deployer::remove_storage, holds_storage,
                by_rule(model::remove_doomed_storage));
}

}  // namespace drover::controller
