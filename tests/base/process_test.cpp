#include "base/process.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "support/expect.hpp"

namespace drover {
namespace {

std::string output_of(const Command& command) {
  Pipe pipe = make_pipe();
  const pid_t pid = start_process(command, {.output = pipe.write.get()});
  pipe.write = {};
  std::string output = read_to_end(pipe.read.get());
  EXPECT_EQ(reap_process(pid), 0);
  return output;
}

TEST(Processes, GetTheGivenEnvironmentAndFolder) {
  EXPECT_EQ(output_of({.argv = {"env"}, .environment = Environment{{"A", "b=c"}}}), "A=b=c\n");
  EXPECT_EQ(output_of({.argv = {"pwd"}, .directory = "/proc"}), "/proc\n");
}

TEST(Processes, InheritNoStrayDescriptor) {
  const Descriptor stray(open("/dev/null", O_RDONLY));
  const std::string script = fmt::format("test -e /proc/$$/fd/{} || echo closed", stray.get());
  EXPECT_EQ(output_of({.argv = {"sh", "-c", script}}), "closed\n");
}

TEST(Processes, SayWhatKeptThemFromStarting) {
  const auto complaint = [](const Command& command) {
    return test::error_of([&] { start_process(command, {}); }).message();
  };
  EXPECT_EQ(complaint({.argv = {"/absent"}}), "cannot run /absent: No such file or directory");
  EXPECT_EQ(complaint({.argv = {"true"}, .directory = "/absent"}),
            "cannot run true in /absent: No such file or directory");
  EXPECT_EQ(test::error_of([] { start_daemon({.argv = {"/absent"}}, {}); }).kind(),
            ErrorKind::not_found);
}

TEST(Processes, GetQuotedTextAsText) {
  const std::string text = "it's $HOME `id` \\ \"; *\n";
  EXPECT_EQ(output_of({.argv = {"sh", "-c", "printf %s " + shell_quote(text)}}), text);
}

}  // namespace
}  // namespace drover
