#include <csignal>

#include "async/loop.hpp"
#include "model/layout.hpp"
#include "provider/registry.hpp"
#include "store/sqlite_store.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Provisioner : public System {
 protected:
  /// Leaves machine 0 removed, and db/0 on machine 1.
  void SetUp() override {
    System::SetUp();
    bootstrap();
    uuid = model_uuid();
    change("add-machine");
    change("remove-machine 0 --no-prompt");
    change("deploy ./db");
  }

  void stop_controller() const { end_process(controller_pid(), SIGTERM); }

  /// Starts an instance for machine 0 behind the controller's back, and gives its process.
  Descriptor start_leftover() const {
    async::Loop loop;
    async::SystemClock clock;
    const provider::Site site{.clock = clock,
                              .home = home.root(),
                              .machines_folder = home.machines_folder(),
                              .agent_program = instance_of("1").agent_program(),
                              .keeper_program = program};
    const auto machines = provider::open(provider, site, uuid);
    const std::string id =
        loop.run(machines->start_instance({.machine = "0", .nonce = "lost"}, {})).id;
    const auto keeper = provider::MachineFolder(home.machines_folder() / uuid / id).keeper();
    return keeper ? watch_process(*keeper) : Descriptor();
  }

  /// Runs `edit` on the stored record of the model's config.
  void edit_stored_config(const std::function<void(model::ModelConfig&)>& edit) const {
    async::Loop loop;
    const auto store = store::open_sqlite(home.store_file());
    const std::string key =
        model::prefix_of(uuid) + model::path_of<model::ModelConfig>(model::only);
    auto config = decode<model::ModelConfig>(loop.run(store->get(key)).value().value);
    edit(config);
    loop.run(store->commit({.writes = {{key, encode(config)}}}));
  }

  std::string uuid;
};

TEST_F(Provisioner, StopsALeftoverInstanceAtStart) {
  stop_controller();
  const Descriptor leftover = start_leftover();
  ASSERT_FALSE(has_ended(leftover));
  change("bootstrap");
  EXPECT_TRUE(has_ended(leftover));
  EXPECT_THAT(machines_with_instances(), ElementsAre("1"));
}

TEST_F(Provisioner, StopsALeftoverInstanceThatAppearsLater) {
  change("model-config instance-sweep-interval=1s");
  await_end(start_leftover());
  EXPECT_EQ(exec("db/0", "echo untouched"), "untouched");
}

TEST_F(Provisioner, StopsNothingAfterTheStoreIsRewoundUntilItIsTold) {
  const fs::path state = home.store_file().parent_path();
  stop_controller();
  fs::copy(state, folder / "backup", fs::copy_options::recursive);
  bootstrap();
  drover("deploy ./web --to 1");
  change("add-unit web");
  const fs::path forgotten_charm = exec("web/0", "pwd");
  const Descriptor newer = watch_process(agent_of("2"));

  stop_controller();
  remove_tree(state);
  fs::rename(folder / "backup", state);
  const Descriptor leftover = start_leftover();
  change("bootstrap");
  EXPECT_THAT(drover("status"), HasSubstr("accept-rewind"));
  EXPECT_THAT(machines_with_instances(), ElementsAre("0", "1", "2"));
  EXPECT_FALSE(has_ended(newer));
  EXPECT_FALSE(has_ended(leftover));
  EXPECT_TRUE(fs::exists(forgotten_charm / "metadata.yaml"));
  EXPECT_THAT(journal("web/0"), Not(Contains("stop")));

  change("accept-rewind --no-prompt");
  EXPECT_THAT(machines_with_instances(), ElementsAre("1"));
  EXPECT_TRUE(has_ended(newer));
}

TEST_F(Provisioner, NobodyIsAskedToAcceptARewindThatNeverWas) {
  const std::string said = refusal("accept-rewind");
  EXPECT_THAT(said, HasSubstr("no rewind to accept"));
  EXPECT_THAT(said, Not(HasSubstr("Continue?")));
}

TEST_F(Provisioner, IsGivenNoInvalidModelConfig) {
  EXPECT_THAT(refusal("model-config juju-ftp-proxy=x num-provision-workers=0"),
              HasSubstr("from 1 to 100"));
  EXPECT_THAT(refusal("model-config num-provision-worker=2"),
              HasSubstr("did you mean 'num-provision-workers'?"));
  EXPECT_THAT(refusal("model-config instance-sweep-interval=often"), HasSubstr("often"));
  const Json config = parse_json(drover("model-config --format json"));
  EXPECT_EQ(text_at(config, "/num-provision-workers/Value"), "16");
  EXPECT_EQ(text_at(config, "/juju-ftp-proxy/Source"), "default");
}

TEST_F(Provisioner, StaysOnTheLastGoodConfigIfTheStoredOneIsInvalid) {
  drover("model-config num-provision-workers=2 juju-ftp-proxy=good");
  stop_controller();
  edit_stored_config([](model::ModelConfig& config) {
    config.values = {{"num-provision-workers", 0}, {"juju-ftp-proxy", "bad"}};
  });
  bootstrap();
  change("add-unit db");
  EXPECT_THAT(machines_with_instances(), ElementsAre("1", "2"));
  EXPECT_EQ(exec("db/1", "echo $JUJU_CHARM_FTP_PROXY"), "good");
  EXPECT_THAT(drover("status"), HasSubstr("num-provision-workers"));

  change("model-config num-provision-workers=3");
  EXPECT_THAT(drover("status"), Not(HasSubstr("num-provision-workers")));
}

}  // namespace
}  // namespace drover::system
