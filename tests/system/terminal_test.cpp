#include "base/text.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Terminal : public System {
 protected:
  /// All that a command writes when both its outputs are a terminal.
  std::string shown(const std::string& arguments, const std::string& no_colour = "") const {
    Command script = command("");
    script.environment->insert_or_assign("TERM", "xterm");
    script.environment->insert_or_assign("NO_COLOR", no_colour);
    const std::string line = shell_quote(program.string()) + " " + arguments;
    script.argv = {"script", "--quiet", "--return", "--command", line, "/dev/null"};
    const Ended ended = Program(script).finish();
    EXPECT_EQ(ended.status, 0) << ended.said();
    return ended.output;
  }
};

TEST_F(Terminal, AloneGetsColourAndProgressInPlace) {
  const auto has_colour = testing::ContainsRegex("\x1b\\[[0-9;]*m");
  const std::string bringing_up = up("applications: {db: {charm: ./db, num_units: 1}}");
  EXPECT_THAT(attempt(bringing_up).said(), Not(HasSubstr("\x1b")));
  EXPECT_THAT(shown(up("applications: {db: {charm: ./db, num_units: 2}}"), "1"),
              AllOf(HasSubstr("\x1b[J"), Not(has_colour)));

  write_file(folder / "site.yml", "[{hosts: localhost, tasks: [{debug: {msg: hi}}]}]");
  for (const char* arguments : {"status", "models", "model-config", "play site.yml"}) {
    EXPECT_THAT(attempt(arguments).said(), Not(HasSubstr("\x1b"))) << arguments;
    EXPECT_THAT(shown(arguments), has_colour) << arguments;
    EXPECT_THAT(shown(arguments, "1"), Not(has_colour)) << arguments;
  }
}

}  // namespace
}  // namespace drover::system
