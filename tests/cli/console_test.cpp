#include "cli/console.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "support/expect.hpp"

namespace drover::cli {
namespace {

void print_into_unread_pipe() {
  std::signal(SIGPIPE, SIG_IGN);  // As the loop does.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  close(ends[0]);
  Console({.output = ends[1]}).print("lost");
}

TEST(ConsoleDeathTest, APipeThatNobodyReadsEndsTheProgramQuietly) {
  EXPECT_EXIT(print_into_unread_pipe(), testing::KilledBySignal(SIGPIPE), "");
}

TEST(ConsoleOutput, ATerminalThatHasHungUpIsAnError) {
  Descriptor master = open_file("/dev/ptmx", O_RDWR | O_NOCTTY);
  std::array<char, 64> name{};
  ASSERT_EQ(unlockpt(master.get()), 0);
  ASSERT_EQ(ptsname_r(master.get(), name.data(), name.size()), 0);
  const Descriptor terminal = open_file(name.data(), O_WRONLY | O_NOCTTY);
  master = Descriptor();

  const Console console({.output = terminal.get()});
  EXPECT_THAT(test::error_of([&] { console.print("lost"); }).message(),
              testing::HasSubstr("cannot write"));
}

}  // namespace
}  // namespace drover::cli
