#include "async/child_process.hpp"

#include <csignal>

#include "async/descriptors.hpp"
#include "async/scenario.hpp"
#include "base/text.hpp"

namespace drover::async {
namespace {

class ChildProcesses : public Scenario {
 protected:
  static Command shell(const std::string& script) { return {.argv = {"sh", "-c", script}}; }

  Streams collecting() {
    return {.output = [this](std::string_view more) { output += more; },
            .error = [this](std::string_view more) { complaint += more; }};
  }

  pid_t printed_pid() const { return static_cast<pid_t>(parse_integer(trim(output)).value()); }

  std::string output;
  std::string complaint;
};

TEST_F(ChildProcesses, GiveTheirStreamsAndStatus) {
  Streams streams = collecting();
  streams.input = input_of("in");
  EXPECT_EQ(loop.run(run_process(shell("cat; printf err >&2; exit 3"), streams)), 3);
  EXPECT_EQ(output, "in");
  EXPECT_EQ(complaint, "err");
  EXPECT_EQ(loop.run(run_process(shell("kill -9 $$"), {})), 128 + SIGKILL);
}

TEST_F(ChildProcesses, PassAFloodBothWays) {
  const std::string flood(8'000'000, 'x');
  EXPECT_TRUE(loop.run(run_checked({.argv = {"cat"}}, flood)) == flood);
}

TEST_F(ChildProcesses, NeedNotReadTheirInput) {
  EXPECT_EQ(loop.run(run_checked(shell("exec <&-; echo ok"), std::string(1'000'000, 'x'))), "ok\n");
}

TEST_F(ChildProcesses, AreNotHeldUpByADaemonWithTheirOutput) {
  EXPECT_EQ(loop.run(run_process(shell("sleep 1000 & echo $!"), collecting())), 0);
  EXPECT_EQ(kill(printed_pid(), SIGKILL), 0);
}

TEST_F(ChildProcesses, AreNotHeldUpByADaemonThatFloods) {
  EXPECT_EQ(loop.run(run_process(shell("yes >&2 & echo last"), collecting())), 0);
  EXPECT_EQ(output, "last\n");
}

TEST_F(ChildProcesses, DieWithTheirGroupWhenCancelled) {
  Worker worker;
  Descriptor grandchild;
  const Streams streams{.output = [&](std::string_view pid) {
    output = pid;
    grandchild = watch_process(printed_pid());
    worker.stop();
  }};
  const auto run_for_ever = [&]() -> Task<void> {
    co_await run_process(shell("sleep 1000 & echo $!; wait"), streams);
  };
  loop.run(worker.run(run_for_ever()));
  SystemClock real;
  EXPECT_TRUE(loop.run(within(real, 1min, readable(grandchild.get()))));
}

TEST_F(ChildProcesses, ReportAFailureInTheirOwnWords) {
  EXPECT_EQ(loop.run(test::error_of(run_checked(shell("echo no room >&2; exit 2")))).message(),
            "sh ended with status 2: no room");
  EXPECT_EQ(loop.run(test::error_of(run_checked(shell("exit 2")))).message(),
            "sh ended with status 2");
}

TEST(Loops, ReapChildrenThoughTheirParentIgnoredThem) {
  std::signal(SIGCHLD, SIG_IGN);
  Loop loop;
  EXPECT_EQ(loop.run(run_process({.argv = {"false"}}, {})), 1);
}

}  // namespace
}  // namespace drover::async
