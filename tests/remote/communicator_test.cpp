// What every communicator does. The tests of the local provider take `local` into a machine.
// Those of `ssh` exist only under tests/support/fleet, where tests/hosts runs them.

#include <unistd.h>

#include <cstdlib>

#include "async/loop.hpp"
#include "remote/local_communicator.hpp"
#include "remote/operations.hpp"
#include "remote/ssh_communicator.hpp"
#include "support/expect.hpp"

namespace drover::remote {
namespace {

/// The fleet's hosts share this file system, so a test can look at what arrived.
SshTarget fleet_host(const std::vector<std::string>& more_arguments = {}) {
  SshTarget target{.address = "127.1.0.1", .user = "root", .arguments = more_arguments};
  target.arguments.insert(target.arguments.end(), {"-F", "/run/fleet/ssh_config"});
  return target;
}

std::unique_ptr<Communicator> communicator_of(const std::string& type) {
  const std::string script_path = "/x/%RAND%/%RAND%.sh";
  if (type == "ssh") return std::make_unique<SshCommunicator>(fleet_host(), 5min, script_path);
  return std::unique_ptr<Communicator>(new LocalCommunicator({.script_path = script_path}));
}

class AnyCommunicator : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { loop.run(host.connect()); }
  void TearDown() override { loop.run(host.disconnect()); }

  std::string at(const std::string& name) const { return scratch.path() / name; }
  fs::perms mode_of(const std::string& name) const { return fs::status(at(name)).permissions(); }

  TemporaryFolder scratch;
  async::Loop loop;
  std::unique_ptr<Communicator> communicator = communicator_of(GetParam());
  Communicator& host = *communicator;
};

TEST_P(AnyCommunicator, KeepsTryingForFiveMinutes) {
  EXPECT_EQ(host.timeout(), 5min);
}

TEST_P(AnyCommunicator, AnyStatusIsTheCommandsOwn) {
  for (const int status : {0, 1, 255}) {
    EXPECT_EQ(loop.run(host.run(fmt::format("exit {}", status), {})), status);
  }
}

TEST_P(AnyCommunicator, LargeStreamsArriveWhole) {
  std::string bytes;
  for (int index = 0; index < 1'000'000; ++index) bytes += static_cast<char>(index % 251);
  for (const std::string command : {"cat", "cat >&2"}) {
    std::string heard;
    const auto hear = [&](std::string_view more) { heard += more; };
    loop.run(host.run(command, {.input = async::input_of(bytes), .output = hear, .error = hear}));
    EXPECT_TRUE(heard == bytes) << command;
  }
}

TEST_P(AnyCommunicator, AFailedUploadLeavesNothing) {
  fs::create_directories(at("folder/inner"));
  loop.run(test::error_of(host.upload(at("folder"), async::input_of("x"), 0600)));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST_P(AnyCommunicator, RunsWithStreamsAndGivesTheStatus) {
  std::string output;
  std::string error;
  const int status = loop.run(host.run("tr a-z A-Z; echo oops >&2; exit 3",
                                       {.input = async::input_of("quiet"),
                                        .output = [&](std::string_view more) { output += more; },
                                        .error = [&](std::string_view more) { error += more; }}));
  EXPECT_EQ(status, 3);
  EXPECT_EQ(output, "QUIET");
  EXPECT_EQ(error, "oops\n");
}

TEST_P(AnyCommunicator, ACheckedCommandThatFailsIsQuotedWithWhatItSaid) {
  EXPECT_EQ(loop.run(test::error_of(run_checked(host, "echo oops >&2; exit 3"))).message(),
            "`echo oops >&2; exit 3` ended with status 3: oops");
}

TEST_P(AnyCommunicator, UploadReplacesAFileAndItsMode) {
  write_file(at("file"), "something longer", 0644);
  std::vector<std::string> pieces = {"", std::string("\0b", 2), "a"};
  const auto content = [&] {
    std::string piece = pieces.back();
    pieces.pop_back();
    return piece;
  };
  loop.run(host.upload(at("file"), content, 0600));
  EXPECT_EQ(read_file(at("file")), std::string("a\0b", 3));
  EXPECT_EQ(mode_of("file"), static_cast<fs::perms>(0600));
}

TEST_P(AnyCommunicator, UploadNamesAPlaceThatIsMissing) {
  EXPECT_THAT(
      loop.run(test::error_of(host.upload(at("no/file"), async::input_of("x"), 0600))).message(),
      testing::HasSubstr(at("no/file")));
}

TEST_P(AnyCommunicator, AScriptIsItsOwnersAndHasAnInterpreter) {
  loop.run(host.upload_script(at("bare"), "echo hello\n"));
  EXPECT_EQ(read_file(at("bare")), "#!/bin/sh\necho hello\n");
  EXPECT_EQ(mode_of("bare"), fs::perms::owner_all);
  EXPECT_EQ(loop.run(run_checked(host, at("bare"))), "hello\n");

  for (const std::string start : {"", "\xEF\xBB\xBF"}) {
    loop.run(host.upload_script(at("named"), start + "#!/bin/bash\ntrue\n"));
    EXPECT_EQ(read_file(at("named")), "#!/bin/bash\ntrue\n");
  }
}

TEST_P(AnyCommunicator, ScriptPathsDiffer) {
  EXPECT_NE(host.script_path(), host.script_path());
  EXPECT_THAT(host.script_path(), testing::MatchesRegex("/x/[0-9a-f]{32}/[0-9a-f]{32}\\.sh"));
}

TEST_P(AnyCommunicator, ATrailingSlashMeansAFoldersContents) {
  fs::create_directories(at("-source/inner"));
  write_file(at("-source/inner/tool"), "text", 0700);
  write_file(at("-source/.hidden"), "dot");

  loop.run(host.upload_folder(at("it's $whole"), at("-source")));
  EXPECT_EQ(read_file(at("it's $whole/-source/inner/tool")), "text");
  EXPECT_EQ(mode_of("it's $whole/-source/inner/tool"), fs::perms::owner_all);

  make_private_folder(at("contents"));
  loop.run(host.upload_folder(at("contents"), at("-source/")));
  EXPECT_EQ(read_file(at("contents/inner/tool")), "text");
  EXPECT_EQ(read_file(at("contents/.hidden")), "dot");
  EXPECT_EQ(mode_of("contents"), fs::perms::owner_all);
}

TEST_P(AnyCommunicator, AMissingFolderIsNotFound) {
  EXPECT_EQ(loop.run(test::error_of(host.upload_folder(at("to"), at("from")))).kind(),
            ErrorKind::not_found);
}

class OverSsh : public AnyCommunicator {
 protected:
  ErrorKind failure_to_connect(const std::vector<std::string>& arguments) {
    SshCommunicator other(fleet_host(arguments));
    return loop.run(test::error_of(other.connect())).kind();
  }
};

TEST_P(OverSsh, ALostConnectionIsNoExitStatus) {
  const std::string end_sshd = "kill -KILL $(ps -o ppid= $PPID)";
  const std::string end_ssh = fmt::format("kill -KILL $(pgrep --parent {})", getpid());
  for (const std::string& command : {end_sshd, end_ssh}) {
    EXPECT_EQ(loop.run(test::error_of(host.run(command + "; sleep 5", {}))).kind(),
              ErrorKind::disconnected);
  }
}

TEST_P(OverSsh, AClosedPortIsWorthAnotherTry) {
  EXPECT_EQ(failure_to_connect({"-p", "1"}), ErrorKind::disconnected);
}

TEST_P(OverSsh, AnUnknownOrChangedHostKeyIsFatal) {
  const std::string option = "UserKnownHostsFile=" + at("known");
  EXPECT_EQ(failure_to_connect({"-o", option}), ErrorKind::denied);
  write_file(at("known"), "127.1.0.1 " + read_file("/run/fleet/user_key.pub"));
  EXPECT_EQ(failure_to_connect({"-o", option}), ErrorKind::denied);
}

std::vector<std::string> ssh_if_in_fleet() {
  if (std::getenv("FLEET") == nullptr) return {};
  return {"ssh"};
}

INSTANTIATE_TEST_SUITE_P(Local, AnyCommunicator, testing::Values("local"));
INSTANTIATE_TEST_SUITE_P(Ssh, AnyCommunicator, testing::ValuesIn(ssh_if_in_fleet()));
INSTANTIATE_TEST_SUITE_P(Ssh, OverSsh, testing::ValuesIn(ssh_if_in_fleet()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(OverSsh);

}  // namespace
}  // namespace drover::remote
