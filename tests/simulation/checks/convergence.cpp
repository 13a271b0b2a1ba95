#include "simulation/checks/convergence.hpp"

#include "base/digest.hpp"
#include "base/sealing.hpp"
#include "wire/names.hpp"

namespace drover::simulation {
namespace {

using Members = std::map<std::string, std::set<std::string>>;

class Inspection {
 public:
  Inspection(World& world, Auditor& auditor)
      : world_(world), stage_(world.stage), auditor_(auditor), records_(world.store) {
    for (model::Application& application : records_.all<model::Application>()) {
      const std::string name = application.name;
      applications_[name] = std::move(application);
    }
  }

  void run() {
    expect_done(records_.all<model::Cleanup>().empty(), "the cleaner", "has work left");
    for (const model::Relation& relation : relations_) {
      expect_done(relation.life == wire::Life::alive, relation.label(), "is still going");
    }
    for (const auto& [name, application] : applications_) inspect(application);
    for (const model::Unit& unit : units_) inspect(unit);

    const auto machines = records_.all<model::Machine>();
    for (const model::Machine& machine : machines) inspect(machine);
    stage_.expect(world_.instances.size() == machines.size(), Check::one_instance,
                  "there are {} instances for {} machines", world_.instances.size(),
                  machines.size());
  }

 private:
  void expect_done(bool holds, const std::string& subject, std::string_view complaint) {
    stage_.expect(holds, Check::wait, "the model is called settled, but {} {}", subject, complaint);
  }

  void inspect(const model::Application& application) {
    const std::string& name = application.name;
    const auto count = std::ranges::count(units_, name, &model::Unit::application);
    expect_done(application.life == wire::Life::alive, name, "is still going");
    expect_done(count >= application.min_units, name, "is below its minimum");

    const auto lead = records_.find<model::Leadership>(name);
    const bool is_led = lead && records_.find<model::Unit>(lead->unit);
    stage_.expect(is_led == (count > 0), Check::one_leader, "{} has settled with no leader", name);
  }

  void inspect(const model::Unit& unit) {
    const std::string& name = unit.name;
    Charm& charm = world_.charms.by_unit[name];
    expect_done(unit.life == wire::Life::alive, name, "is still going");
    expect_done(charm.order.is_started(), name, "has not started");
    expect_done(!charm.unfinished, name, "has a hook to finish");
    expect_done(charm.archive == applications_.at(unit.application).charm, name,
                "has an old charm");
    expect_done(charm.word == word_of(unit.application), name, "has an old config");
    expect_done(!charm.secret || charm.secret == newest_secret(), name, "has an old secret");
    expect_done(charm.storage == storage_where(&model::Storage::unit, name), name,
                "has other storage than its own");
    expect_done(charm.order.members() == members_for(unit), name, "has not met whom it should");
    for (const auto& [relation, others] : charm.order.members()) {
      for (const std::string& other : others) {
        const std::string& word = world_.charms.by_unit[other].word;
        expect_done(charm.heard[{relation, other}] == word, name, "has not heard " + other);
        expect_done(charm.heard[{relation, ""}] == word, name,
                    "has not heard the leader of " + other);
      }
    }
    stage_.expect(auditor_.units[name].stamp >= charm.durable_stamp, Check::acknowledged_writes,
                  "the writes of #{} are not in the store", charm.durable_stamp);
  }

  void inspect(const model::Machine& machine) {
    const std::string name = "machine " + machine.id;
    const auto found = world_.instances.find(machine.instance);
    expect_done(machine.life == wire::Life::alive, name, "is still going");
    expect_done(found != world_.instances.end(), name, "has no instance");
    if (found == world_.instances.end()) return;
    const World::Instance& instance = found->second;

    stage_.expect(instance.firewall == firewall_for(machine.id), Check::ports,
                  "the firewall of {} is not what its units and their exposure make", name);
    for (const auto& [unit, deployment] : instance.machine->deployments()) {
      stage_.expect(records_.find<model::Unit>(unit).has_value(), Check::teardown,
                    "{} is gone, and {} has its files", unit, name);
    }
    stage_.expect(std::ranges::includes(storage_where(&model::Storage::machine, machine.id),
                                        instance.machine->storage()),
                  Check::teardown, "{} has storage that is gone", name);
  }

  std::string word_of(const std::string& application) const {
    const JsonObject values = records_.find<model::Config>(application).value().values;
    return values.contains("word") ? from_json<std::string>(values.at("word")) : "first";
  }

  std::string newest_secret() const {
    const std::string& id = world_.charms.user_secret;
    const std::string key =
        model::SecretRevision::key_of(id, records_.find<model::Secret>(id).value().info.revision);
    const std::string sealed = records_.find<model::SecretRevision>(key).value().sealed;
    return from_base64(decode<wire::Bag>(unseal(sealed, secrets_key, key)).at("password"));
  }

  std::set<std::string> storage_where(std::string model::Storage::* field,
                                      const std::string& value) const {
    std::set<std::string> ids;
    for (const model::Storage& storage : storage_) {
      if (storage.*field == value) ids.insert(storage.id);
    }
    return ids;
  }

  /// Whom a unit should have met, by relation.
  Members members_for(const model::Unit& unit) {
    Members members;
    for (const model::Relation& relation : relations_) {
      if (!relation.involves(unit.application)) continue;
      const std::string& endpoint = relation.side_of(unit.application).endpoint.name;
      const bool is_global = relation.scope == wire::Scope::global;
      auto& met = members[fmt::format("{}:{}", endpoint, relation.id)];
      for (const model::Unit& other : units_) {
        if (other.application != relation.side_facing(unit.application).application) continue;
        const bool is_beside = other.principal == unit.name || unit.principal == other.name;
        if ((is_global || is_beside) && other.name != unit.name) met.insert(other.name);
      }
      expect_done(is_global || met.size() == 1, unit.name, "lacks its principal or subordinate");
    }
    return members;
  }

  provider::Firewall firewall_for(const std::string& machine) {
    provider::Firewall firewall;
    for (const model::Unit& unit : units_) {
      const model::Application& application = applications_.at(unit.application);
      if (unit.machine != machine || !application.exposed) continue;
      const wire::Networks& sources =
          application.exposed_to.empty() ? wire::everywhere() : application.exposed_to;
      for (const wire::PortRange& range : auditor_.units[unit.name].ports) {
        firewall.admitted[range].insert(sources.begin(), sources.end());
      }
    }
    return firewall;
  }

  World& world_;
  Stage& stage_;
  Auditor& auditor_;
  Records records_;
  std::map<std::string, model::Application> applications_;
  std::vector<model::Unit> units_ = records_.all<model::Unit>();
  std::vector<model::Relation> relations_ = records_.all<model::Relation>();
  std::vector<model::Storage> storage_ = records_.all<model::Storage>();
};

}  // namespace

void expect_converged(World& world, Auditor& auditor) {
  Inspection(world, auditor).run();
}

void expect_emptied(World& world) {
  // A charm that was uploaded for a command that failed stays, and so do the user's secrets.
  static const std::set<std::string> the_models_own{
      "blob", "charm", "head", "info", "model-config", "secret", "secret-revision", "sequence"};
  Stage& stage = world.stage;
  const Records records(world.store);
  const std::string prefix = records.prefix();
  for (const store::Entry& entry : world.store.entries_under(prefix)) {
    const std::string path = entry.key.substr(prefix.size());
    stage.expect(the_models_own.contains(split(path, '/').front()), Check::teardown,
                 "the store still has {}", path);
  }
  for (const model::SecretRevision& revision : records.all<model::SecretRevision>()) {
    const auto secret = records.find<model::Secret>(revision.secret);
    stage.expect(secret && secret->info.owner.empty(), Check::teardown,
                 "the store still has a unit's secret");
  }
  stage.expect(world.instances.empty(), Check::teardown, "an instance is left");
  for (const auto& [unit, charm] : world.charms.by_unit) {
    const bool has_installed = !charm.archive.empty();
    stage.expect(!stage.is_gentle || !has_installed || charm.order.is_removed(), Check::hook_order,
                 "{} went without its last hooks", unit);
  }
}

void expect_nothing_left(World& world) {
  // Both "model/" and "models/". The store's other keys are the controller's own.
  for (const store::Entry& entry : world.store.entries_under("model")) {
    world.stage.expect(false, Check::teardown, "the store still has {}", entry.key);
  }
  world.stage.expect(world.instances.empty(), Check::teardown, "an instance is left");
  world.stage.expect(!world.has_security_group, Check::teardown, "the firewall's group is left");
}

}  // namespace drover::simulation
