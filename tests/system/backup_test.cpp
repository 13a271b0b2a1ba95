#include <csignal>

#include "async/loop.hpp"
#include "model/format.hpp"
#include "store/sqlite_store.hpp"
#include "support/etcd_cluster.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Restore : public System {
 protected:
  /// Leaves the machines running, and the home ready for a restore.
  void lose_controller() const {
    end_process(controller_pid(), SIGKILL);
    remove_tree(home.store_file().parent_path());
  }

  std::optional<test::EtcdCluster> etcd;
};

TEST_F(Restore, AtANewAddressBringsTheAgentsAlongAndDestroysNothingNewer) {
  bootstrap();
  change("deploy ./db");
  const std::string secret = exec("db/0", "secret-add password=sesame");
  EXPECT_THAT(drover("backup monday"), HasSubstr("1 model"));
  EXPECT_EQ(fs::status(folder / "monday").permissions(), fs::perms(0600));
  EXPECT_THAT(refusal("backup monday"), HasSubstr("exists already"));
  EXPECT_THAT(refusal("restore monday"), HasSubstr("has a controller already"));

  drover("deploy ./web --to 0");
  change("add-unit web");
  const fs::path newer_unit = exec("web/0", "pwd");
  const Descriptor newer_machine = watch_process(agent_of("1"));
  write_charm("cache", "");
  drover("add-model later");
  change("deploy ./cache");
  const std::string newer_model = model_uuid("later");
  const fs::path newer_models_unit = exec("cache/0", "pwd");
  const Descriptor newer_models_machine = watch_process(
      provider::MachineFolder::all_in(home.machines_folder() / newer_model).at(0).keeper().value());
  drover("switch default");
  const Words hooks = journal("db/0");
  lose_controller();

  const std::string whole = read_file(folder / "monday");
  write_file(folder / "cut", whole.substr(0, whole.size() - 100));
  EXPECT_THAT(refusal("restore cut"), HasSubstr("cut short"));
  EXPECT_FALSE(fs::exists(home.store_file().parent_path()));

  EXPECT_THAT(drover("restore monday --listen 127.0.0.2:0"), HasSubstr(newer_model));
  change("bootstrap");
  EXPECT_EQ(exec("db/0", "secret-get " + secret + " password"), "sesame");
  EXPECT_EQ(journal("db/0"), hooks);
  EXPECT_THAT(drover("status"), HasSubstr("accept-rewind"));
  change("add-unit db");  // From the restored charm, on a machine with a number of its own.
  EXPECT_EQ(status().of_unit("db/1", "machine"), "2");

  EXPECT_FALSE(has_ended(newer_machine));
  EXPECT_FALSE(has_ended(newer_models_machine));
  EXPECT_TRUE(fs::exists(newer_unit / "metadata.yaml"));
  EXPECT_TRUE(fs::exists(newer_models_unit / "metadata.yaml"));
  for (const char* unit : {"web/0", "web/1", "cache/0"}) {
    EXPECT_THAT(journal(unit), Not(Contains("stop"))) << unit;
  }

  // The agent's secret is now newer than the backup.
  const std::string address = home.access().value().address;
  lose_controller();
  drover("restore monday --listen " + address);
  change("bootstrap");
  EXPECT_EQ(exec("db/0", "echo back"), "back");
}

TEST_F(Restore, IsTheWayFromSqliteToEtcdAndBackAndDisturbsNoAgent) {
  etcd.emplace();
  const std::string into_etcd = " --store " + etcd->location().url;
  bootstrap();
  change("deploy ./web --config title=Sqlite");
  const pid_t agent = agent_of("0");
  end_process(controller_pid(), SIGTERM);
  drover("backup stopped");
  remove_tree(home.store_file().parent_path());
  drover("restore stopped" + into_etcd);
  change("bootstrap");
  EXPECT_FALSE(fs::exists(home.store_file()));
  EXPECT_EQ(exec("web/0", "config-get title"), "Sqlite");

  change("config web title=Etcd");
  drover("backup running");
  lose_controller();
  EXPECT_THAT(refusal("restore running" + into_etcd), HasSubstr("not empty"));
  EXPECT_FALSE(fs::exists(home.store_file().parent_path()));
  drover("restore running");
  change("bootstrap");
  EXPECT_EQ(exec("web/0", "config-get title"), "Etcd");
  EXPECT_EQ(agent_of("0"), agent);
}

using StoreFormat = System;

TEST_F(StoreFormat, ThatIsNewerIsRefusedUntouched) {
  bootstrap();
  end_process(controller_pid(), SIGTERM);
  const auto set_format = [&](const char* format) {
    async::Loop loop;
    const auto store = store::open_sqlite(home.store_file());
    loop.run(store->commit({.writes = {{model::format_key, format}}}));
  };
  set_format("99");
  const std::string before = read_file(home.store_file());
  for (const char* command : {"bootstrap", "backup", "kill-controller --no-prompt"}) {
    EXPECT_THAT(attempt(command).said(), HasSubstr("has format 99")) << command;
  }
  EXPECT_TRUE(read_file(home.store_file()) == before);
  set_format("1");
}

}  // namespace
}  // namespace drover::system
