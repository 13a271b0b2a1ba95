#include "play/tasks/trial.hpp"

namespace drover::play::tasks {
namespace {

using testing::HasSubstr;

TEST(Reach, AConfinedRunRefusesEveryOtherHostByName) {
  Trial trial;
  trial.reach.is_confined = true;
  trial.write("hosts", "one ansible_connection=local\ntwo ansible_ssh_executable=/bin/false\n");
  EXPECT_EQ(trial.run("- raw: echo here\n- raw: echo there\n  delegate_to: two"), 2);
  ASSERT_EQ(trial.endings.size(), 2U);
  EXPECT_THAT(trial.everything_shown(),
              HasSubstr("cannot reach 'two' over ssh: a role runs only on its own machine"));
}

TEST(Reach, WinrmIsRefusedUnlessItIsHandedIn) {
  Trial trial;
  trial.write("hosts",
              "one ansible_connection=winrm ansible_host=127.0.0.1 ansible_user=me "
              "ansible_password=unused\n");
  EXPECT_EQ(trial.run("- raw: dir"), 2);
  EXPECT_THAT(trial.everything_shown(), HasSubstr("'winrm' is not supported here"));
}

}  // namespace
}  // namespace drover::play::tasks
