// What every communicator does. The tests of the local provider take `local` into a machine.
// Those of `ssh` exist only under tests/support/fleet, where tests/hosts runs them.

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "async/loop.hpp"
#include "remote/operations.hpp"
#include "remote/ssh_communicator.hpp"
#include "remote/target.hpp"
#include "support/expect.hpp"
#include "support/windows_host.hpp"

namespace drover::remote {
namespace {

/// The fleet's hosts share this file system, so a test can look at what arrived.
SshTarget fleet_host(const std::vector<std::string>& more_arguments = {}) {
  SshTarget target{.address = "127.1.0.1", .user = "root", .arguments = more_arguments};
  target.arguments.insert(target.arguments.end(), {"-F", "/run/fleet/ssh_config"});
  return target;
}

std::string every_byte_over_and_over(int size) {
  std::string bytes;
  for (int index = 0; index < size; ++index) bytes += static_cast<char>(index % 257);
  return bytes;
}

/// The commands here mean the same to /bin/sh and to the stand-in for cmd.exe.
class AnyCommunicator : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    Target target{.type = communicator_type(GetParam()),
                  .ssh = fleet_host(),
                  .script_path = "/x/%RAND%/%RAND%.sh"};
    if (target.type == CommunicatorType::winrm) {
      if (!test::WindowsHost::is_available()) GTEST_SKIP() << test::WindowsHost::why_unavailable;
      target.winrm = windows.emplace().target();
    }
    host = make_communicator(target);
    loop.run(host->connect());
  }

  void TearDown() override {
    if (host) loop.run(host->disconnect());
  }

  std::string at(const std::string& name) const { return scratch.path() / name; }
  fs::perms mode_of(const std::string& name) const { return fs::status(at(name)).permissions(); }
  std::ptrdiff_t files_in_scratch() const {
    return std::distance(fs::directory_iterator(scratch.path()), {});
  }

  TemporaryFolder scratch;
  std::optional<test::WindowsHost> windows;
  async::Loop loop;
  std::unique_ptr<Communicator> host;
};

/// What Windows lacks: modes, and a line that names the interpreter.
class PosixCommunicator : public AnyCommunicator {};

TEST_P(AnyCommunicator, KeepsTryingForFiveMinutes) {
  EXPECT_EQ(host->timeout(), 5min);
}

TEST_P(AnyCommunicator, AnyStatusIsTheCommandsOwn) {
  for (const int status : {0, 1, 255}) {
    EXPECT_EQ(loop.run(host->run(fmt::format("exit {}", status), {})), status);
  }
}

TEST_P(AnyCommunicator, LargeStreamsArriveWhole) {
  const std::string bytes = every_byte_over_and_over(1'000'000);
  for (const std::string command : {"cat", "cat >&2"}) {
    std::string heard;
    const auto hear = [&](std::string_view more) { heard += more; };
    loop.run(host->run(command, {.input = async::input_of(bytes), .output = hear, .error = hear}));
    EXPECT_TRUE(heard == bytes) << command;
  }
}

TEST_P(AnyCommunicator, AFailedUploadLeavesNothing) {
  fs::create_directories(at("folder/inner"));
  loop.run(test::error_of(host->upload(at("folder"), async::input_of("x"), 0600)));
  EXPECT_EQ(files_in_scratch(), 1);
}

TEST_P(AnyCommunicator, RunsWithStreamsAndGivesTheStatus) {
  std::string output;
  std::string error;
  const int status = loop.run(host->run("tr a-z A-Z && echo oops>&2&& exit 3",
                                        {.input = async::input_of("quiet"),
                                         .output = [&](std::string_view more) { output += more; },
                                         .error = [&](std::string_view more) { error += more; }}));
  EXPECT_EQ(status, 3);
  EXPECT_EQ(output, "QUIET");
  EXPECT_EQ(error, windows ? "oops\r\n" : "oops\n");
}

TEST_P(AnyCommunicator, ACheckedCommandThatFailsIsQuotedWithWhatItSaid) {
  EXPECT_EQ(loop.run(test::error_of(run_checked(*host, "echo oops>&2&& exit 3"))).message(),
            "`echo oops>&2&& exit 3` ended with status 3: oops");
}

TEST_P(AnyCommunicator, UploadReplacesAFile) {
  write_file(at("file"), "something longer", 0644);
  std::vector<std::string> pieces = {"", std::string("\0b", 2), "a"};
  const auto content = [&] {
    std::string piece = pieces.back();
    pieces.pop_back();
    return piece;
  };
  loop.run(host->upload(at("file"), content, 0600));
  EXPECT_EQ(read_file(at("file")), std::string("a\0b", 3));
  EXPECT_EQ(files_in_scratch(), 1);
}

TEST_P(PosixCommunicator, UploadReplacesTheMode) {
  write_file(at("file"), "old", 0644);
  loop.run(host->upload(at("file"), async::input_of("new"), 0600));
  EXPECT_EQ(mode_of("file"), static_cast<fs::perms>(0600));
}

TEST_P(AnyCommunicator, ALargeFileWithAnAwkwardNameArrivesWhole) {
  const std::string name = "it's \u2019 $(x) %PATH% [1] & \u00e9";
  const std::string bytes = every_byte_over_and_over(1'000'000);
  loop.run(host->upload(at(name), async::input_of(bytes), 0600));
  EXPECT_TRUE(read_file(at(name)) == bytes);
}

TEST_P(AnyCommunicator, ASourceThatFailsLeavesTheOldFile) {
  write_file(at("file"), "old");
  int pieces = 0;
  const auto content = [&] {
    if (++pieces > 10) throw Error(ErrorKind::failed, "the disk broke");
    return std::string(100'000, 'x');
  };
  EXPECT_EQ(loop.run(test::error_of(host->upload(at("file"), content, 0600))).message(),
            "the disk broke");
  EXPECT_EQ(read_file(at("file")), "old");
  EXPECT_EQ(files_in_scratch(), 1);
}

TEST_P(AnyCommunicator, OutputComesBeforeTheInputEnds) {
  for (const std::string command : {"cat", "cat >&2"}) {
    std::string said;
    std::string heard;
    async::Signal has_heard;
    const auto hear = [&](std::string_view more) {
      heard += more;
      has_heard.notify();
    };
    const auto say = [&]() -> std::string {
      if (said.size() == 3) return "";
      said += 'a';
      return "a";
    };
    const auto await_echo = [&]() -> Task<void> {
      while (heard != said) co_await has_heard.wait();
    };
    loop.run(host->run(command,
                       {.input = say, .output = hear, .error = hear, .input_ready = await_echo}));
    EXPECT_EQ(heard, "aaa") << command;
  }
}

TEST_P(AnyCommunicator, ACommandMayEndBeforeItsInput) {
  const auto flood = [] { return std::string(50'000, 'x'); };
  EXPECT_EQ(loop.run(host->run("exit 4", {.input = flood})), 4);
  EXPECT_EQ(loop.run(host->run("exit 5", {.input = flood, .input_ready = async::forever})), 5);
}

TEST_P(AnyCommunicator, WithNoInputACommandFindsItsEnd) {
  EXPECT_EQ(loop.run(host->run("cat", {})), 0);
}

TEST_P(AnyCommunicator, CommandsRunSideBySide) {
  ASSERT_EQ(mkfifo(at("pipe").c_str(), 0600), 0);
  std::string heard;
  const auto read = [&]() -> Task<void> {
    heard = co_await run_checked(*host, "cat " + at("pipe"));
  };
  const auto write = [&]() -> Task<void> {
    co_await run_checked(*host, "tee " + at("pipe"), "hello");
  };
  std::vector<Task<void>> both;
  both.push_back(read());
  both.push_back(write());
  loop.run(async::run_all(std::move(both)));
  EXPECT_EQ(heard, "hello");
}

TEST_P(AnyCommunicator, IsOfUseAfterACommandWasCancelled) {
  async::Signal has_started;
  const auto run_for_ever = [&]() -> Task<void> {
    co_await host->run("echo started && cat",
                       {.input = async::input_of("never"),
                        .output = [&](std::string_view /*more*/) { has_started.notify(); },
                        .input_ready = async::forever});
    ADD_FAILURE() << "the command ended by itself";
  };
  loop.run(async::race(has_started.wait(), run_for_ever()));
  EXPECT_EQ(loop.run(host->run("exit 6", {})), 6);
}

TEST_P(AnyCommunicator, UploadNamesAPlaceThatIsMissing) {
  EXPECT_THAT(
      loop.run(test::error_of(host->upload(at("no/file"), async::input_of("x"), 0600))).message(),
      testing::HasSubstr(at("no/file")));
}

TEST_P(PosixCommunicator, AScriptIsItsOwnersAndHasAnInterpreter) {
  loop.run(host->upload_script(at("bare"), "echo hello\n"));
  EXPECT_EQ(read_file(at("bare")), "#!/bin/sh\necho hello\n");
  EXPECT_EQ(mode_of("bare"), fs::perms::owner_all);
  EXPECT_EQ(loop.run(run_checked(*host, at("bare"))), "hello\n");

  for (const std::string start : {"", "\xEF\xBB\xBF"}) {
    loop.run(host->upload_script(at("named"), start + "#!/bin/bash\ntrue\n"));
    EXPECT_EQ(read_file(at("named")), "#!/bin/bash\ntrue\n");
  }
}

TEST_P(AnyCommunicator, AScriptRunsAsAnEditorSavedIt) {
  const std::string path = at(windows ? "saved.cmd" : "saved.sh");
  loop.run(host->upload_script(path,
                               "\xEF\xBB\xBF"
                               "echo one\r\n\r\necho two\n"));
  EXPECT_EQ(loop.run(run_checked(*host, windows ? "call " + path : path)),
            windows ? "one\r\ntwo\r\n" : "one\ntwo\n");
}

TEST_P(AnyCommunicator, ScriptPathsDiffer) {
  EXPECT_NE(host->script_path(), host->script_path());
  EXPECT_THAT(host->script_path(), testing::MatchesRegex("/x/[0-9a-f]{32}/[0-9a-f]{32}\\.sh"));
}

TEST_P(AnyCommunicator, ATrailingSlashMeansAFoldersContents) {
  fs::create_directories(at("-source/inner"));
  write_file(at("-source/inner/tool"), "text", 0700);
  write_file(at("-source/.hidden"), "dot");
  write_file(at("-source/empty"), "");
  fs::create_directory(at("-source/bare"));
  fs::create_symlink("inner/tool", at("-source/link"));

  loop.run(host->upload_folder(at("it's $whole"), at("-source")));
  EXPECT_EQ(read_file(at("it's $whole/-source/inner/tool")), "text");
  if (!windows) EXPECT_EQ(mode_of("it's $whole/-source/inner/tool"), fs::perms::owner_all);

  make_private_folder(at("contents"));
  loop.run(host->upload_folder(at("contents"), at("-source/")));
  EXPECT_EQ(read_file(at("contents/inner/tool")), "text");
  EXPECT_EQ(read_file(at("contents/.hidden")), "dot");
  EXPECT_EQ(read_file(at("contents/empty")), "");
  EXPECT_EQ(read_file(at("contents/link")), "text");
  EXPECT_FALSE(fs::is_symlink(at("contents/link")));
  EXPECT_TRUE(fs::is_directory(at("contents/bare")));
  EXPECT_EQ(mode_of("contents"), fs::perms::owner_all);
}

TEST_P(AnyCommunicator, AMissingFolderIsNotFound) {
  EXPECT_EQ(loop.run(test::error_of(host->upload_folder(at("to"), at("from")))).kind(),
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
    EXPECT_EQ(loop.run(test::error_of(host->run(command + "; sleep 5", {}))).kind(),
              ErrorKind::disconnected);
  }
}

TEST_P(OverSsh, AClosedPortIsWorthAnotherTry) {
  EXPECT_EQ(failure_to_connect({"-p", "1"}), ErrorKind::disconnected);
}

TEST_P(OverSsh, AMistakenOptionIsFatal) {
  EXPECT_EQ(failure_to_connect({"-o", "NoSuchOption=1"}), ErrorKind::denied);
  EXPECT_EQ(failure_to_connect({"-o", "Compression=perhaps"}), ErrorKind::denied);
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
INSTANTIATE_TEST_SUITE_P(Winrm, AnyCommunicator, testing::Values("winrm"));
INSTANTIATE_TEST_SUITE_P(Local, PosixCommunicator, testing::Values("local"));
INSTANTIATE_TEST_SUITE_P(Ssh, PosixCommunicator, testing::ValuesIn(ssh_if_in_fleet()));
INSTANTIATE_TEST_SUITE_P(Ssh, OverSsh, testing::ValuesIn(ssh_if_in_fleet()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(OverSsh);

}  // namespace
}  // namespace drover::remote
