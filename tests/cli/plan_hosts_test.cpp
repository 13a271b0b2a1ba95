#include <rapidcheck.h>

#include "cli/plan/text.hpp"
#include "provider/pool/host_choice.hpp"
#include "support/expect.hpp"

namespace drover::cli {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class PlanOnPool : public testing::Test {
 protected:
  void want(const std::string& name, int units, std::vector<std::string> placements = {}) {
    bundle.applications[name] = {.charm = std::make_shared<charm::Archive>(),
                                 .units = units,
                                 .placements = std::move(placements)};
  }

  Plan plan() const { return make_plan(bundle, model, false, pool); }

  charm::Bundle bundle;
  wire::ModelStatus model{.name = "shop", .uuid = "ours"};
  provider::PoolHosts pool{{.name = "a"}, {.name = "b", .groups = {"edge"}}, {.name = "c"}};
};

TEST_F(PlanOnPool, AUnitThatCouldGoAnywhereTakesNoHostThatAnotherNeeds) {
  want("app", 1);
  want("db", 1, {"@a=a"});
  want("proxy", 1, {"new=edge"});
  want("stats", 1, {"@a=a"});
  const Plan made = plan();
  EXPECT_THAT(made.grow.at(0).machines, ElementsAre("new=c,all"));
  EXPECT_THAT(made.grow.at(2).machines, ElementsAre("new=b,edge"));
  EXPECT_THAT(made.grow.at(3).machines, ElementsAre("@a=a"));
  EXPECT_THAT(plan_text(made, model, false),
              AllOf(HasSubstr("take the host c for app"), HasSubstr("take the host a for db"),
                    HasSubstr("take the host b for proxy"), testing::Not(HasSubstr("for stats"))));
}

TEST_F(PlanOnPool, AHostThatIsThisModelsMachineIsThatMachine) {
  pool[0].state = provider::PoolState::used;
  pool[0].claim = {.model = "ours", .machine = "4"};
  want("db", 1, {"@a=a"});
  EXPECT_THAT(plan().grow.at(0).machines, ElementsAre("4"));
  pool[0].claim->model = "theirs";
  EXPECT_THAT(plan_text(plan(), model, false),
              HasSubstr("! no host for 1 machine of db: host a is in use"));
}

TEST_F(PlanOnPool, ABundlesMachineGetsOneHostThatMayMeetItsConstraints) {
  pool[0].hardware = {.cores = 2};
  bundle.machines["0"] = {.cores = 4};
  want("db", 2, {"@0", "@0"});
  const Plan made = plan();
  EXPECT_THAT(made.grow.at(0).machines, ElementsAre("@0=b,all", "@0"));
  EXPECT_EQ(made.grow.at(0).constraints.at("@0=b,all").cores, 4);
  EXPECT_THAT(plan_text(made, model, false), HasSubstr("the host b for db, if it has cores=4"));
}

TEST_F(PlanOnPool, TheProvisionerTakesThePlannedHostsInWhateverOrderItStarts) {
  EXPECT_TRUE(rc::check([&] {
    const auto wanted = *rc::gen::container<std::vector<std::string>>(
        3, rc::gen::element<std::string>("new", "new=edge", "@a=a", "@b=b"));
    want("app", 3, wanted);
    const Plan made = plan();
    RC_PRE(std::ranges::count(made.hosts, "", &PlannedHost::host) == 0);
    std::set<std::string> planned;
    for (const PlannedHost& host : made.hosts) planned.insert(host.host);

    const std::vector<std::string>& machines = made.grow.at(0).machines;
    std::vector<std::string> order(machines.begin(), machines.end());
    std::ranges::sort(order);
    order.erase(std::ranges::unique(order).begin(), order.end());
    do {
      provider::PoolHosts hosts = pool;
      std::set<std::string> taken;
      for (const std::string& placement : order) {
        const std::string name =
            choose_host(hosts, {.placement = split(placement, '=').at(1)}).name;
        find_pool_host(hosts, name)->state = provider::PoolState::used;
        taken.insert(name);
      }
      RC_ASSERT(taken == planned);
    } while (std::ranges::next_permutation(order).found);
  }));
}

}  // namespace
}  // namespace drover::cli
