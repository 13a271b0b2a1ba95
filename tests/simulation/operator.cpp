#include "simulation/operator.hpp"

#include <gtest/gtest.h>

#include "base/digest.hpp"
#include "charm/archive.hpp"
#include "wire/controller_facade.hpp"

namespace drover::simulation {
namespace {

namespace client = wire::client;

charm::Archive archive_with(const std::string& metadata) {
  const TemporaryFolder folder;
  write_file(folder.path() / "metadata.yaml", metadata);
  write_file(folder.path() / "config.yaml", "options: {word: {type: string, default: first}}");
  return charm::load_archive(folder.path());
}

const std::map<std::string, charm::Archive>& archives() {
  static const std::map<std::string, charm::Archive> all{
      {"db", archive_with("{name: db, provides: {db: sql}, peers: {peers: ring}}")},
      {"web", archive_with("{name: web, requires: {db: sql}, provides: {logs: lines}}")},
      {"logs", archive_with("{name: logs, subordinate: true,"
                            " requires: {logs: {interface: lines, scope: container}}}")}};
  return all;
}

const std::vector<client::Relate>& possible_relations() {
  static const std::vector<client::Relate> all{{"web", "db"}, {"web", "logs"}};
  return all;
}

}  // namespace

Operator::Operator(World& world)
    : world_(world),
      random_(world.stage().random),
      link_(world.stage().clock, world.network().dialer(),
            {.model = "default", .secret = user_secret}) {}

Task<void> Operator::run(Task<void> script) {
  agent::Link lobby(world_.stage().clock, world_.network().dialer(), {.secret = user_secret});
  const auto add_model = [&]() -> Task<void> {
    co_await lobby.call(wire::controller::add_model,
                        {.name = "default", .config = {{"update-status-hook-interval", "1000h"}}});
  };
  co_await async::race(lobby.run(), add_model());
  co_await async::race(link_.run(), std::move(script));
}

Task<void> Operator::deploy(std::string application) {
  const charm::Archive& archive = archives().at(application);
  co_await link_.call(client::upload, {.data = to_base64(archive.bytes), .last = true});
  co_await link_.call(
      client::deploy,
      {.application = application, .charm_id = archive.id, .units = application == "logs" ? 0 : 2});
}

Task<void> Operator::deploy_all() {
  for (const auto& [application, archive] : archives()) co_await deploy(application);
  for (const client::Relate& pair : possible_relations()) {
    co_await link_.call(client::add_relation, pair);
  }
}

bool Operator::forces() {
  const bool force = random_.one_in(8);
  if (force) world_.stage().has_skipped_hooks = true;
  return force;
}

Task<void> Operator::relate_at_random(bool remove) {
  client::Relate pair = random_.pick(possible_relations());
  pair.force = remove && forces();
  world_.stage().tell(fmt::format("{} {}", remove ? "remove-relation" : "integrate", encode(pair)));
  if (remove) {
    co_await link_.call(client::remove_relation, pair);
  } else {
    co_await link_.call(client::add_relation, pair);
  }
}

Task<void> Operator::remove_a_unit_or_machine() {
  std::vector<wire::UnitStatus> units;
  for (const wire::ApplicationStatus& application : (co_await status()).applications) {
    units.insert(units.end(), application.units.begin(), application.units.end());
  }
  if (units.empty()) co_return;
  const wire::UnitStatus unit = random_.pick(units);
  const bool takes_machine = random_.one_in(4);
  const client::Remove request{takes_machine ? unit.machine : unit.name, forces()};
  world_.stage().tell("remove " + encode(request));
  co_await link_.call(takes_machine ? client::remove_machine : client::remove_unit, request);
}

Task<void> Operator::make_request() {
  const std::string application = random_.pick(keys_of(archives()));
  const auto update = [&](client::UpdateApplication request) {
    request.application = application;
    world_.stage().tell("update " + encode(request));
    return link_.call(client::update, std::move(request));
  };
  const std::size_t choice = random_.below(20);
  if (choice < 1) {
    co_await update(
        {.charm_id = archives().at(application).id, .batch = static_cast<int>(random_.below(3))});
  } else if (choice < 4) {
    co_await update({.config = {{"word", random_.token().substr(0, 4)}}});
  } else if (choice < 6) {
    co_await update({.exposed = random_.one_in(2)});
  } else if (choice < 7) {
    co_await update({.min_units = static_cast<int>(random_.below(3))});
  } else if (choice < 10) {
    world_.stage().tell("add-unit " + application);
    const std::string machine = random_.one_in(3) ? std::to_string(random_.below(6)) : "new";
    co_await link_.call(client::add_units, {.application = application, .machines = {machine}});
  } else if (choice < 13) {
    co_await remove_a_unit_or_machine();
  } else if (choice < 17) {
    co_await relate_at_random(choice == 13);
  } else if (choice < 19) {
    world_.stage().tell("deploy " + application);
    co_await deploy(application);
  } else {
    const client::Remove request{application, forces()};
    world_.stage().tell("remove-application " + encode(request));
    co_await link_.call(client::remove_application, request);
  }
}

Task<void> Operator::meddle() {
  const auto outcome = co_await async::attempt(make_request());
  for (const ErrorKind refusal :
       {ErrorKind::refused, ErrorKind::not_found, ErrorKind::already_exists}) {
    if (outcome.failed_with(refusal)) co_return;
  }
  EXPECT_TRUE(outcome.ok()) << outcome.error().message();
}

Task<void> Operator::mend() {
  co_await link_.call(client::resolve, {});
  const wire::ModelStatus model = co_await status();
  // What these name may have gone meanwhile.
  for (const wire::ApplicationStatus& application : model.applications) {
    co_await async::attempt(link_.call(client::pause, {application.name, false}));
  }
  for (const wire::MachineStatus& machine : model.machines) {
    if (machine.instance.current != "ended") continue;
    co_await async::attempt(link_.call(client::replace_machine, {.name = machine.id}));
  }
}

Task<void> Operator::settle() {
  constexpr Duration patience = 10min;
  client::WaitResult result;
  // Faults have ended, but what they broke may be reported once more before it is tried again.
  for (int round = 0; round < 20; ++round) {
    result = co_await link_.call(client::wait, patience.count());
    if (result.verdict != client::Verdict::failed) break;
    co_await mend();
    co_await world_.stage().clock.sleep(5s);
  }
  if (result.verdict == client::Verdict::settled) co_return;
  throw Error(ErrorKind::failed, "the model did not settle: {}", encode(result));
}

}  // namespace drover::simulation
