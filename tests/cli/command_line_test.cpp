// Whole command lines that need no controller. tests/system runs the rest.

#include <fcntl.h>

#include <cstdlib>

#include "base/codec.hpp"
#include "cli/catalogue.hpp"
#include "cli/cli.hpp"
#include "cli/input/parser.hpp"
#include "support/expect.hpp"

namespace drover::cli {
namespace {

using testing::HasSubstr;

class CommandLines : public testing::Test {
 protected:
  void SetUp() override {
    setenv("DROVER_HOME", path("home").c_str(), 1);
    unsetenv("DROVER_MODEL");
    unsetenv("JUJU_MODEL");
    fs::create_directories(path("web/hooks"));
    write_file(path("web/metadata.yaml"), "name: web\n");
    write_file(path("web/config.yaml"), "options:\n  port: {type: int}\n");
    write_file(path("web/hooks/install"), "#!/bin/sh\n", 0755);
  }

  std::string path(const std::string& name) const { return folder_.path() / name; }

  /// Gives the exit status, and leaves what was printed in `output` and `errors`.
  int drover(std::vector<std::string> words) {
    const Descriptor input = open_file("/dev/null", O_RDONLY);
    const Descriptor out = open_file(path("out"), O_WRONLY | O_CREAT | O_TRUNC);
    const Descriptor err = open_file(path("err"), O_WRONLY | O_CREAT | O_TRUNC);
    const int status = run(std::move(words), {input.get(), out.get(), err.get()});
    output = read_file(path("out"));
    errors = read_file(path("err"));
    return status;
  }

  std::string output;
  std::string errors;

 private:
  TemporaryFolder folder_;
};

std::vector<CommandSpec> public_commands() {
  std::vector<CommandSpec> commands;
  for (const CommandGroup& group : command_groups()) {
    if (!group.title.empty()) std::ranges::copy(group.commands, std::back_inserter(commands));
  }
  return commands;
}

TEST_F(CommandLines, EveryCommandHasHelpWithExamplesThatParse) {
  for (const CommandSpec& command : public_commands()) {
    EXPECT_EQ(drover({command.name, "--help"}), 0) << errors;
    EXPECT_THAT(output, HasSubstr("Usage: drover " + command.name));
    EXPECT_FALSE(command.examples.empty()) << command.name;
    for (const std::string& example : command.examples) {
      EXPECT_THAT(output, HasSubstr(example));
      const std::vector<std::string> words = split(example, ' ');
      EXPECT_EQ(words.at(1), command.name);
      EXPECT_NO_THROW(parse_arguments(command, {words.begin() + 2, words.end()})) << example;
    }
  }
}

TEST_F(CommandLines, TheOverviewKeepsEachNameApartFromItsSummary) {
  EXPECT_EQ(drover({"help"}), 0);
  for (const CommandSpec& command : public_commands()) {
    EXPECT_THAT(output, HasSubstr("  " + command.name + "  "));
  }
}

TEST_F(CommandLines, EveryCommandIsInTheManual) {
  const std::string manual = read_file(DROVER_SOURCE_DIR "/docs/reference/commands.md");
  for (const CommandSpec& command : public_commands()) {
    // The first column of a table, which may hold two commands that belong together.
    const testing::Matcher<std::string> has_row =
        testing::ContainsRegex("\n\\| (`[^`]*`, )?`" + command.name + "[ `]");
    EXPECT_TRUE(has_row.Matches(manual)) << command.name;
  }
}

TEST_F(CommandLines, AMistypedCommandGetsTheNearestName) {
  EXPECT_EQ(drover({"staus"}), exit_usage);
  EXPECT_EQ(errors, "ERROR drover has no command 'staus'\n  hint: did you mean 'status'?\n");
  EXPECT_EQ(output, "");
}

TEST_F(CommandLines, ACommandOfJujusIsRefusedByName) {
  EXPECT_EQ(drover({"offer", "web:db"}), exit_usage);
  EXPECT_THAT(errors, HasSubstr("does not support Juju's `offer`"));
  EXPECT_EQ(drover({"wait-for", "model"}), exit_usage);
  EXPECT_THAT(errors, HasSubstr("`drover wait`"));
  EXPECT_EQ(drover({"bootstrap", "localhost"}), exit_usage);
  EXPECT_THAT(errors, HasSubstr("--provider chooses"));
  EXPECT_EQ(drover({"status", "--storage"}), exit_usage);
  EXPECT_THAT(errors, HasSubstr("`drover storage`"));
}

TEST_F(CommandLines, ABackupNamesTheFolderThatIsMissing) {
  EXPECT_NE(drover({"backup", "/nowhere/x.backup"}), 0);
  EXPECT_THAT(errors, HasSubstr("there is no folder /nowhere"));
}

TEST_F(CommandLines, ExecSaysWhereItsCommandsFlagsGo) {
  EXPECT_EQ(drover({"exec", "--all", "ls", "-la"}), exit_usage);
  EXPECT_THAT(errors, HasSubstr("put -- before the command"));
}

TEST_F(CommandLines, OutputThatCannotBeWrittenFailsEvenIfTheErrorCannotBeEither) {
  const Descriptor full = open_file("/dev/full", O_WRONLY);
  EXPECT_EQ(run({"version"}, {.output = full.get(), .error = full.get()}), exit_failed);
}

TEST_F(CommandLines, WithNoControllerSayHowToStartOne) {
  const std::vector<std::vector<std::string>> lines{
      {"status"}, {"wait"}, {"models"}, {"show-controller"}, {"down", "-m", "shop"}};
  for (const std::vector<std::string>& line : lines) {
    EXPECT_EQ(drover(line), exit_failed) << line[0];
    EXPECT_THAT(errors, HasSubstr("there is no controller in " + path("home"))) << line[0];
    EXPECT_THAT(errors, HasSubstr("drover bootstrap")) << line[0];
  }
  EXPECT_EQ(drover({"kill-controller"}), 0);
  EXPECT_FALSE(fs::exists(path("home")));
}

TEST_F(CommandLines, ADryRunStartsNothing) {
  write_file(path("bundle.yaml"), "model: shop\napplications:\n  web: {charm: ./web, scale: 2}\n");
  EXPECT_EQ(drover({"up", path("bundle.yaml"), "--dry-run"}), 0) << errors;
  EXPECT_THAT(output, HasSubstr("model 'shop':\n  + deploy web\n  + add 2 units to web\n"));
  EXPECT_FALSE(fs::exists(path("home")));
}

TEST_F(CommandLines, BadInputIsRefusedBeforeAControllerStarts) {
  const std::string bundle = path("bundle.yaml");
  write_file(bundle, "applications:\n  web:\n    charm: ./web\n    options: {prot: 80}\n");
  EXPECT_EQ(drover({"up", bundle, "--provider", "plain"}), exit_failed);
  EXPECT_THAT(errors, HasSubstr("bundle.yaml:4:"));
  EXPECT_THAT(errors, HasSubstr("did you mean 'port'?"));

  write_file(bundle, "applications:\n  web: {charm: ./web}\n");
  EXPECT_EQ(drover({"up", bundle, "--provider", "plian"}), exit_failed);
  EXPECT_THAT(errors, HasSubstr("there is no provider 'plian'"));
  EXPECT_EQ(drover({"up", bundle, "--provider", "plain", "--timeout", "soon"}), exit_failed);
  EXPECT_THAT(errors, HasSubstr("--timeout: 'soon' is not a duration"));
  EXPECT_FALSE(fs::exists(path("home")));
}

TEST_F(CommandLines, TheVersionHasTheFormThatJujusClientsParse) {
  EXPECT_EQ(drover({"version", "--format", "json", "--all"}), 0);
  EXPECT_THAT(from_json<std::string>(parse_json(output).at("version")),
              testing::MatchesRegex("3\\.6\\.4-[a-z]+-[a-z0-9]+"));
}

}  // namespace
}  // namespace drover::cli
