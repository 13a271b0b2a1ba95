#include "charm/bundle_files.hpp"

namespace drover::charm {
namespace {

using testing::ElementsAre;

class BundlePlacement : public BundleFiles {
 protected:
  /// Where four units of web go, in a bundle with a machine 5 and two units of db.
  std::vector<std::string> placed(const std::string& to) const {
    const Bundle bundle = load(R"(
machines: {5: {}}
applications:
  db: {charm: ./redis, num_units: 2, to: [5, new]}
  web:
    charm: ./web
    num_units: 4
    to: )" + to);
    return bundle.applications.at("web").placements;
  }
};

TEST_F(BundlePlacement, TheLastEntryRepeatsAndNoneMeansNewMachines) {
  EXPECT_THAT(placed("[new, '5']"), ElementsAre("new", "@5", "@5", "@5"));
  EXPECT_THAT(placed("[]"), testing::IsEmpty());
}

TEST_F(BundlePlacement, AnApplicationMeansItsNextUnitUntilThereIsNone) {
  EXPECT_THAT(placed("[db]"), ElementsAre("db#0", "db#1", "new", "new"));
  EXPECT_THAT(placed("[db/1, new]"), ElementsAre("db#1", "new", "new", "new"));
}

TEST_F(BundlePlacement, AnApplicationRanksAboveThoseThatItStandsBeside) {
  const Bundle bundle = load(R"(applications:
  a: {charm: ./web, num_units: 1, to: [b]}
  b: {charm: ./web, num_units: 1, to: [c/0]}
  c: {charm: ./web, num_units: 1}
)");
  EXPECT_GT(bundle.applications.at("a").rank, bundle.applications.at("b").rank);
  EXPECT_GT(bundle.applications.at("b").rank, bundle.applications.at("c").rank);
}

TEST_F(BundlePlacement, AMachineMayHaveConstraintsOrNothing) {
  const Bundle bundle = load(R"(
machines:
  0: {constraints: mem=1G, series: jammy}
  1:
applications:
  web: {charm: ./web, num_units: 2, to: [0, 1]}
)");
  EXPECT_EQ(bundle.machines.at("0"), wire::Constraints{.memory_mb = 1024});
  EXPECT_EQ(bundle.machines.at("1"), wire::Constraints{});
}

TEST_F(BundlePlacement, APoolsHostsAndGroupsGoByTheirNamesUnlessAnApplicationDoes) {
  const TemporaryFolder scratch;
  fs::create_directory(scratch.path() / "c");
  write_file(scratch.path() / "c/metadata.yaml", "name: c");
  write_file(scratch.path() / "bundle.yaml", R"(applications:
  db: {charm: ./c, num_units: 1, to: [db]}
  web: {charm: ./c, num_units: 4, to: [db, group=db, "a.test:22", host=b]}
)");
  const Bundle bundle = load_bundle(scratch.path(), {}, {{"a.test:22", "b"}, {"db"}});
  EXPECT_THAT(bundle.applications.at("db").placements, ElementsAre("new=db"));
  EXPECT_THAT(bundle.applications.at("web").placements,
              ElementsAre("db#0", "new=db", "@a.test:22=a.test:22", "@b=b"));
}

TEST_F(BundlePlacement, RefusesMistakesInTo) {
  expect_refused(
      "applications:\n  redis: {charm: ./redis, num_units: 1}\n"
      "  web:\n    charm: ./web\n    num_units: 1\n    to: ",
      {{"[new, new]", 6, "2 entries for 1 units"},
       {"[0]", 6, "no machine or application '0'"},
       {"[reddis]", 6, "did you mean 'redis'?"},
       {"[redis/1]", 6, "there is no redis/1"},
       {"[web]", 6, "in a circle"},
       {"[host=a]", 6, "--provider pool"},
       {"['lxd:0']", 6, "name the machine itself"}});
}

TEST_F(BundlePlacement, RefusesMistakesInMachines) {
  expect_refused("applications: {web: {charm: ./web}}\nmachines:\n  ",
                 {{"0: {}", 3, "no unit is placed on this machine"},
                  {"first: {}", 3, "must be a number"},
                  {"0: {constraint: mem=1G}", 3, "did you mean 'constraints'?"},
                  {"0: {constraints: mem=lots}", 3, "not a size"}});
}

}  // namespace
}  // namespace drover::charm
