#include <csignal>
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Healing : public System {
 protected:
  /// db/0 is on machine 0, and the web units are on the next ones.
  void bring_up(int web_units) const {
    drover(
        up(fmt::format("applications:\n"
                       "  db: {{charm: ./db, num_units: 1}}\n"
                       "  web: {{charm: ./web, num_units: {0}, min_units: {0}}}\n"
                       "relations: [[web, db]]",
                       web_units)));
  }

  std::string related_to_db() const { return exec("db/0", "echo $(relation-list -r 0)"); }

  /// Follows status until it says `words`.
  void await_status(const std::string& words) const { begin("status --watch").await_words(words); }
};

TEST_F(Healing, ReplacesTheUnitOfAMachineThatHasEnded) {
  bring_up(2);
  kill_machine("1");
  drover("wait");
  EXPECT_THAT(status().units(), ElementsAre("db/0", "web/1", "web/2"));
  EXPECT_THAT(machines_with_instances(), ElementsAre("0", "2", "3"));
  EXPECT_EQ(related_to_db(), "web/1 web/2");
  EXPECT_THAT(drover("history web/2"), HasSubstr("because of the instance of machine 1 ending"));
}

TEST_F(Healing, LeavesAUnitWithNoMinimumOrWithStorageButEndsItsRelations) {
  write_charm("disk", "requires: {db: sql}\nstorage: {data: {type: filesystem}}");
  drover(
      up("applications:\n"
         "  db: {charm: ./db, num_units: 1}\n"
         "  disk: {charm: ./disk, num_units: 1, min_units: 1}\n"
         "relations: [[disk, db]]"));
  const Gate departed = hold("db/0", "db-relation-departed");
  kill_machine("1");
  departed.await_arrival();
  departed.open();
  EXPECT_THAT(refusal("wait"), AllOf(HasSubstr("disk/0 is on a machine with storage"),
                                     HasSubstr("drover replace 1 --destroy-storage")));
  EXPECT_EQ(status().of_unit("disk/0", "juju-status/current"), "lost");
  EXPECT_EQ(related_to_db(), "");

  EXPECT_THAT(refusal("replace 1 --no-prompt"), HasSubstr("--destroy-storage"));
  change("replace 1 --no-prompt --destroy-storage");
  EXPECT_EQ(related_to_db(), "disk/1");

  kill_machine("0");
  EXPECT_THAT(refusal("wait"), HasSubstr("db/0 has no min_units"));
}

TEST_F(Healing, HaltsWhenManyMachinesVanishUntilItIsResumed) {
  bring_up(3);
  // The controller is held, so that it sees all three go at once however slow this host is.
  const pid_t controller = controller_pid();
  kill(controller, SIGSTOP);
  for (const char* machine : {"1", "2", "3"}) kill_machine(machine);
  kill(controller, SIGCONT);

  EXPECT_THAT(refusal("wait"), HasSubstr("healing is halted"));
  EXPECT_THAT(drover("status"), HasSubstr("many machines vanished at once"));
  EXPECT_THAT(status().units(), ElementsAre("db/0", "web/0", "web/1", "web/2"));
  change("resume");
  EXPECT_EQ(related_to_db(), "web/3 web/4 web/5");
}

TEST_F(Healing, AndHooksWaitWhileTheyArePaused) {
  bring_up(2);
  drover("pause web");
  drover("config web title=New");
  kill_machine("1");
  await_status("healing is paused");
  EXPECT_THAT(drover("why web/1"), AllOf(HasSubstr("is paused"), HasSubstr("drover resume web")));
  EXPECT_THAT(journal("web/1"), Contains("config-changed").Times(1));
  EXPECT_EQ(exec("web/1", "echo by hand"), "by hand");

  change("resume web");
  EXPECT_THAT(journal("web/1"), Contains("config-changed").Times(2));
  EXPECT_EQ(related_to_db(), "web/1 web/2");
}

TEST_F(Healing, ByHandReplacesALivingMachine) {
  bring_up(1);
  const Descriptor agent = watch_process(agent_of("1"));
  EXPECT_THAT(refusal("replace 1"), HasSubstr("web/0, without its hooks"));
  change("replace 1 --no-prompt");
  EXPECT_TRUE(has_ended(agent));
  EXPECT_THAT(machines_with_instances(), ElementsAre("0", "2"));
  EXPECT_EQ(related_to_db(), "web/1");
}

}  // namespace
}  // namespace drover::system
