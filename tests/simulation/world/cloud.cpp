#include "simulation/world/cloud.hpp"

namespace drover::simulation {
namespace {

class Cloud final : public provider::Provider {
 public:
  explicit Cloud(World& world) : world_(world), stage_(world.stage) {}

  provider::Guard guard() const override { return provider::Guard::own; }
  std::string caveat() const override { return ""; }
  void check_constraints(const wire::Constraints& /*constraints*/) const override {}

  Task<void> revive(std::string id) override {
    co_await go("revive " + id);
    if (find(id).has_ended) throw Error(ErrorKind::not_found, "instance {} has ended", id);
  }

  Task<bool> has_ended(std::string id) override {
    co_await go("ask after " + id);
    co_return !world_.instances.contains(id) || find(id).has_ended;
  }

  Task<provider::Instance> start_instance(provider::Tag tag, provider::Demand /*demand*/) override {
    const std::string id = fmt::format("i-{}-{}", tag.machine, tag.nonce.substr(0, 4));
    co_await go("start " + id);
    world_.has_security_group = true;
    if (!world_.instances.contains(id)) world_.add_instance(id, tag);
    const provider::Instance started = find(id).description;
    co_await come_back("start " + id);
    co_return started;
  }

  Task<void> stop_instance(std::string id) override {
    co_await go("stop " + id);
    co_await world_.remove_instance(id);
    co_await come_back("stop " + id);
  }

  Task<std::vector<provider::Instance>> instances() override {
    co_await go("list instances");
    std::vector<provider::Instance> all;
    for (const auto& [id, instance] : world_.instances) all.push_back(instance.description);
    co_await come_back("list instances");
    co_return all;
  }

  Task<void> install_agent(std::string id, wire::AgentConfig config) override {
    co_await go("install on " + id);
    find(id).agent = config;
    world_.restart_agent(id, 0ms);
    co_await come_back("install on " + id);
  }

  Task<void> set_firewall(std::string id, provider::Firewall firewall) override {
    const auto told_before = told_.extract(id);
    stage_.expect(!told_before || told_before.mapped() != firewall, Check::ports,
                  "the firewall of {} is set for no difference", id);
    co_await go("guard " + id);
    find(id).firewall = firewall;
    co_await come_back("guard " + id);
    told_[id] = firewall;
  }

  Task<void> destroy() override {
    for (const std::string& id : keys_of(world_.instances)) co_await stop_instance(id);
    co_await go("destroy");
    world_.has_security_group = false;
    co_await come_back("destroy");
  }

 private:
  Task<void> go(std::string deed) { return travel(Fault::provider_error, std::move(deed)); }

  Task<void> come_back(std::string deed) {
    return travel(Fault::doubtful_provider_error, std::move(deed));
  }

  Task<void> travel(Fault fault, std::string deed) {
    co_await stage_.clock.sleep(stage_.random.up_to(200ms));
    stage_.note_stir(the_controller);
    if (stage_.strikes(fault, deed))
      throw Error(ErrorKind::failed, "cannot {}: {}", deed, injected);
  }

  World::Instance& find(const std::string& id) {
    if (!world_.instances.contains(id)) throw Error(ErrorKind::not_found, "no instance {}", id);
    return world_.instances.at(id);
  }

  World& world_;
  Stage& stage_;
  std::map<std::string, provider::Firewall> told_;  ///< What this controller knows to be in force.
};

}  // namespace

std::unique_ptr<provider::Provider> open_cloud(World& world) {
  return std::make_unique<Cloud>(world);
}

}  // namespace drover::simulation
