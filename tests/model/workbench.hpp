#pragma once

// A model with no store and no loop, for the tests of everything that reads one.

#include "model/rules/applications.hpp"
#include "model/rules/cleanups.hpp"
#include "model/rules/life.hpp"
#include "model/rules/machines.hpp"
#include "model/rules/relations.hpp"
#include "model/rules/removal.hpp"
#include "model/rules/reports.hpp"
#include "model/rules/units.hpp"
#include "store/limits.hpp"
#include "support/expect.hpp"
#include "wire/names.hpp"

namespace drover::model {

using Names = std::vector<std::string>;
using wire::client::AddUnits;
using wire::client::Deploy;
using wire::client::UpdateApplication;
using wire::uniter::Commit;

constexpr const char* secrets_key = "the controller's key";

// The last argument of a removal.
constexpr bool sparing_storage = false;
constexpr bool destroying_storage = true;

/// "web" needs "db" and has peers. "files" needs storage. "logs" and "audit" are subordinates that
/// suit any principal.
inline Charm sample_charm(const std::string& name) {
  using enum wire::Role;
  charm::Metadata metadata{.name = name, .options = {{"port", {"int", 80, ""}}}};
  if (name == "web") {
    metadata.endpoints = {{.name = "db", .role = requirer, .interface = "sql", .limit = 1},
                          {.name = "cluster", .role = peer, .interface = "gossip"}};
  } else if (name == "db") {
    metadata.endpoints = {{.name = "db", .role = provider, .interface = "sql"}};
  } else if (name == "files") {
    metadata.stores = {{"data", {.location = "/srv/data", .size_mb = 10}},
                       {"scratch", {.location = "/srv/scratch", .least = 0, .most = 2}}};
  } else {
    metadata.subordinate = true;
    metadata.endpoints = {{"host", requirer, "juju-info", wire::Scope::container}};
  }
  metadata.endpoints.push_back({.name = "juju-info", .interface = "juju-info", .implicit = true});
  return {.id = name, .metadata = metadata, .blob = name, .chunks = 1};
}

/// The id is NAME-2. It adds the option "title", and has the peers "ring" in place of any others.
inline Charm later_charm(const std::string& name) {
  Charm later = sample_charm(name);
  later.id = later.blob = name + "-2";
  later.metadata.options["title"] = {.type = "string"};
  std::vector<wire::Endpoint>& endpoints = later.metadata.endpoints;
  std::erase_if(endpoints,
                [](const wire::Endpoint& each) { return each.role == wire::Role::peer; });
  endpoints.push_back({.name = "ring", .role = wire::Role::peer, .interface = "ring"});
  return later;
}

/// `add_machine` as a rule with no arguments.
inline void add_one_machine(Draft& draft) {
  add_machine(draft);
}

class Workbench {
 public:
  /// The relations that `build_shop` makes.
  static constexpr int web_peers = 0;
  static constexpr int web_db = 1;
  static constexpr int web_logs = 2;

  Workbench() {
    put(Info{.name = "shop", .uuid = "u", .provider = "plain"});
    put(ModelConfig{});
  }

  /// Runs `rule(draft, arguments...)` as a model does: all or nothing, within the store's limits.
  template <typename Rule, typename... Arguments>
  void run(Rule rule, const Arguments&... arguments) {
    Draft draft(state, ++now, random);
    try {
      rule(draft, arguments...);
      check_fits(draft);
    } catch (const Error&) {
      draft.undo();
      throw;
    }
    changes_.insert(changes_.end(), draft.changes().begin(), draft.changes().end());
  }

  template <typename Record>
  void put(const Record& record) {
    run([&](Draft& draft) { draft.put(record); });
  }

  std::vector<Change> take_changes() { return std::exchange(changes_, {}); }

  void deploy(const std::string& name, int units) {
    if (!state.find<Charm>(name)) run(add_charm, sample_charm(name));
    run(add_application, Deploy{.application = name, .charm_id = name, .units = units});
    while (std::ssize(state.keys(group::units_of(name))) < units) {
      run(add_units, AddUnits{.application = name, .count = units, .up_to = true}, 0);
    }
  }

  void refresh(const Charm& charm, std::optional<int> batch = std::nullopt) {
    if (!state.find<Charm>(charm.id)) run(add_charm, charm);
    run(update_application,
        UpdateApplication{
            .application = charm.metadata.name, .charm_id = charm.id, .batch_once = batch});
  }

  /// Commits a hook's writes under a new id, and in the present term unless they name one.
  void commit(Commit writes) {
    writes.id = std::to_string(now);
    if (writes.term == 0)
      writes.term = state.get<Leadership>(wire::application_of(writes.unit)).term;
    run(commit_hook, writes, secrets_key);
  }

  void start(const std::string& machine) {
    run(record_instance, machine, "i-" + machine,
        wire::Addresses{.private_address = "10.0.0." + machine}, "hash");
    run(start_machine, wire::machiner::Start{.machine = machine}, "hash");
  }

  /// Starts every machine, and has every unit, new subordinates too, enter its relations.
  void bring_up() {
    for (const std::string& machine : names<Machine>()) start(machine);
    for (int pass = 0; pass < 2; ++pass) {
      for (const auto& unit : state.records<Unit>()) {
        for (const auto& relation : state.records<Relation>()) {
          run(enter_scope, unit->name, relation->id);
        }
      }
    }
  }

  /// web/0 and web/1 with logs/0 and logs/1 on machines 0 and 1, and db/0 on machine 2.
  void build_shop() {
    deploy("web", 2);
    deploy("db", 1);
    deploy("logs", 0);
    run(add_relation, "web", "db");
    run(add_relation, "web", "logs");
    bring_up();
    take_changes();
  }

  /// Returns the number of transactions that it took.
  int clean_up() {
    int steps = 0;
    for (; !names<Cleanup>().empty(); ++steps) run(clean_up_step, names<Cleanup>().front());
    return steps;
  }

  /// Does what the cleaner, the agents and the provisioner do for whatever is on its way out.
  void wind_down() {
    for (std::size_t seen = SIZE_MAX; std::exchange(seen, changes_.size()) != changes_.size();) {
      clean_up();
      for (const std::string& unit : names<Unit>()) wind_down_unit(unit);
      for (const std::string& machine : names<Machine>()) {
        run(ensure_machine_dead, machine);
        if (life<Machine>(machine) == "dead") run(remove_dead_machine, machine);
      }
    }
  }

  template <typename Record>
  Names names() const {
    return in(group::all<Record>());
  }

  Names in(const std::string& group) const {
    return {state.keys(group).begin(), state.keys(group).end()};
  }

  /// "alive", "dying", "dead" or "removed".
  template <typename Record>
  std::string life(const std::string& key) const {
    const Ref<Record> record = state.find<Record>(key);
    return record ? name_of(record->life) : "removed";
  }

  State state;
  Timestamp now = 0;
  SecureRandom random;

 private:
  static void check_fits(const Draft& draft) {
    std::map<std::string, store::Write> last_of_each;
    for (const store::Write& write : draft.writes()) last_of_each[write.key] = write;
    store::Transaction transaction;
    for (auto& [key, write] : last_of_each) transaction.writes.push_back(std::move(write));
    store::check_limits(transaction);
  }

  void wind_down_unit(const std::string& unit) {
    for (const auto& member : state.records<Member>(group::memberships_of(unit))) {
      if (life<Unit>(unit) != "alive" ||
          life<Relation>(std::to_string(member->relation)) != "alive") {
        run(leave_scope, unit, member->relation);
      }
    }
    run(ensure_unit_dead, unit);
    if (life<Unit>(unit) == "dead") run(remove_dead_unit, unit);
  }

  std::vector<Change> changes_;
};

}  // namespace drover::model
