// What only `winrm` does, against the stand-in for Windows.

#include <sched.h>

#include "async/loop.hpp"
#include "base/capture.hpp"
#include "base/digest.hpp"
#include "remote/operations.hpp"
#include "remote/windows_text.hpp"
#include "remote/winrm/winrm_communicator.hpp"
#include "support/expect.hpp"
#include "support/windows_host.hpp"

namespace drover::remote {
namespace {

using testing::HasSubstr;

class OverWinrm : public testing::Test {
 protected:
  void SetUp() override {
    if (!test::WindowsHost::is_available()) GTEST_SKIP() << test::WindowsHost::why_unavailable;
    reach(windows.emplace().target());
  }

  void reach(WinrmTarget target) { host = std::make_unique<WinrmCommunicator>(std::move(target)); }

  Error failure_to_reach(WinrmTarget target) {
    reach(std::move(target));
    return loop.run(test::error_of(host->connect()));
  }

  async::Streams heard(std::string input = "") {
    output = errors = "";
    return {.input = async::input_of(std::move(input)),
            .output = [&](std::string_view more) { output += more; },
            .error = [&](std::string_view more) { errors += more; }};
  }

  int cmd(const std::string& line, const std::string& input = "") {
    return loop.run(host->run(line, heard(input)));
  }

  Error failure_of(const std::string& line) {
    return loop.run(test::error_of(host->run(line, {})));
  }

  int powershell(const std::string& script, const std::string& input = "") {
    return loop.run(host->run_powershell(script, heard(input)));
  }

  std::optional<test::WindowsHost> windows;
  async::Loop loop;
  std::unique_ptr<WinrmCommunicator> host;
  std::string output;
  std::string errors;
};

TEST(WindowsStandIn, WorksWithPywinrm) {
  if (!test::WindowsHost::is_available()) GTEST_SKIP() << test::WindowsHost::why_unavailable;
  const std::string support = DROVER_SOURCE_DIR "/tests/support/";
  const Command second_client{.argv = {support + "windows", "env",
                                       "OPENSSL_CONF=" + support + "wsman/legacy_hashes.cnf",
                                       "/usr/bin/python3", support + "wsman/second_client.py"}};
  EXPECT_EQ(capture_output(second_client, {.error = 2}).status, 0);
}

TEST_F(OverWinrm, LogsInWithAPasswordAndIsDeniedWithAnother) {
  using enum WinrmLogin;
  const std::string bytes(300'000, 'x');
  for (WinrmTarget target : {windows->target("HTTPS", basic), windows->target("HTTPS", ntlm),
                             windows->target("HTTP", basic), windows->target("STRICT", ntlm)}) {
    reach(target);
    EXPECT_EQ(cmd("cat", bytes), 0);
    EXPECT_TRUE(output == bytes);

    target.password = "wrong";
    const Error error = failure_to_reach(target);
    EXPECT_EQ(error.kind(), ErrorKind::denied);
    EXPECT_THAT(error.message(), HasSubstr("refused the login of Administrator"));
  }
}

TEST_F(OverWinrm, NtlmTakesADomainBeforeTheUser) {
  WinrmTarget target = windows->target();
  target.user = R"(STANDIN\administrator)";
  reach(target);
  EXPECT_EQ(cmd("exit 0"), 0);
}

TEST_F(OverWinrm, SaysWhatToDoWhenUnencryptedMessagesAreRefused) {
  const Error error = failure_to_reach(windows->target("STRICT", WinrmLogin::basic));
  EXPECT_EQ(error.kind(), ErrorKind::denied);
  EXPECT_THAT(error.hint(), HasSubstr("use HTTPS, or log in with NTLM"));
}

TEST_F(OverWinrm, TheCertificateMustBeTrustedAndNameTheHost) {
  WinrmTarget untrusted = windows->target();
  untrusted.ca_file = "";
  WinrmTarget misnamed = windows->target();
  misnamed.address = "localhost";
  for (WinrmTarget target : {untrusted, misnamed}) {
    const Error error = failure_to_reach(target);
    EXPECT_EQ(error.kind(), ErrorKind::denied);
    EXPECT_THAT(error.hint(), HasSubstr("CA file"));
    target.checks_certificate = false;
    reach(target);
    EXPECT_EQ(cmd("exit 0"), 0);
  }
  untrusted.ca_file = windows->folder() / "missing.pem";
  EXPECT_EQ(failure_to_reach(untrusted).kind(), ErrorKind::denied);
}

TEST_F(OverWinrm, FaultsSayTheirCause) {
  WinrmTarget guest = windows->target("STRICT");
  guest.user = "guest";
  const Error denial = failure_to_reach(guest);
  EXPECT_EQ(denial.kind(), ErrorKind::denied);
  EXPECT_EQ(denial.message(),
            "cannot open a shell on 127.0.0.1: Access is denied. (WinRM fault 0x5)");

  windows->order("fail-Create", "too-many-shells");
  EXPECT_EQ(failure_to_reach(windows->target()).kind(), ErrorKind::limit);
}

TEST_F(OverWinrm, AHostThatIsBootingIsWorthAnotherTry) {
  windows->order("booting");
  const WinrmTarget target = windows->target();
  EXPECT_EQ(failure_to_reach(target).kind(), ErrorKind::disconnected);
  WinrmTarget unchecked = target;
  unchecked.ca_file = "";
  windows.reset();
  EXPECT_EQ(failure_to_reach(unchecked).kind(), ErrorKind::disconnected);
}

TEST_F(OverWinrm, AStatusHasAllItsBits) {
  for (const int status : {256, 3010, -1, -1073741819}) {
    EXPECT_EQ(cmd(fmt::format("exit {}", status)), status);
  }
}

TEST_F(OverWinrm, ACommandsTextArrivesAsItIs) {
  const std::string text = "<a b=\"c\">&amp;]]> %PATH% ^ \u00e9\U0001F600 \\";
  EXPECT_EQ(cmd("printf " + cmd_escape("%s " + windows_quote(text))), 0);
  EXPECT_EQ(output, text);
}

TEST_F(OverWinrm, WhatCmdWouldCutShortIsNotSent) {
  const std::string longest = "echo " + std::string(8155, 'x');
  EXPECT_EQ(failure_of(longest + "x").kind(), ErrorKind::limit);
  for (const std::string line : {"echo a\necho b", " ", "echo \xFF"}) {
    EXPECT_EQ(failure_of(line).kind(), ErrorKind::invalid);
  }
  EXPECT_EQ(windows->count("Command"), 0);
  EXPECT_EQ(cmd(longest), 0);
}

TEST_F(OverWinrm, OutputAndInputOutlastOperationTimeouts) {
  WinrmTarget target = windows->target();
  target.operation_timeout = 50ms;
  reach(target);
  std::string bytes;
  for (int number = 0; number < 60'000; ++number) bytes += std::to_string(number);
  const std::string wait = fmt::format(
      "until grep -q 'Send busy' {0} && grep -q 'Receive timed-out' {0}; do sleep 0.05; done",
      (windows->folder() / "log").string());
  EXPECT_EQ(cmd(fmt::format(R"(sh -c "{}; cat")", wait), bytes), 0);
  EXPECT_TRUE(output == bytes);
  EXPECT_EQ(windows->count("Command"), 1);
}

TEST_F(OverWinrm, OneShellServesUntilItIsDisconnected) {
  loop.run(host->connect());
  for (int round = 0; round < 3; ++round) cmd("exit 0");
  loop.run(host->disconnect());
  EXPECT_EQ(windows->count("Create"), 1);
  EXPECT_EQ(windows->count("Signal"), 3);
  EXPECT_EQ(windows->count("Delete"), 1);
}

TEST_F(OverWinrm, AShellThatIsGoneOrWornOutIsReplaced) {
  loop.run(host->connect());
  for (const std::string fault : {"no-shell", "too-many-operations"}) {
    windows->order("fail-Command", fault);
    EXPECT_EQ(cmd("exit 7"), 7);
  }
  EXPECT_EQ(windows->count("Command"), 2);
  EXPECT_EQ(windows->count("Create"), 3);
}

TEST_F(OverWinrm, LogsInAgainWhenTheHostHasClosedAnIdleConnection) {
  for (const std::string listener : {"HTTPS", "STRICT"}) {
    const auto closed_before = windows->count("Closed");
    reach(windows->target(listener));
    windows->order("hang-up-Create");
    loop.run(host->connect());
    while (windows->count("Closed") == closed_before) sched_yield();
    EXPECT_EQ(cmd("exit 7"), 7);
  }
  EXPECT_EQ(windows->count("Command"), 2);
}

TEST_F(OverWinrm, ALostAnswerIsNoExitStatusAndNothingIsSentAgain) {
  int commands = 0;
  for (const WinrmLogin login : {WinrmLogin::basic, WinrmLogin::ntlm}) {
    reach(windows->target("HTTPS", login));
    for (const std::string action : {"Command", "Send", "Receive"}) {
      windows->order("drop-" + action);
      const std::string line = action == "Send" ? "sleep 600" : "exit 0";
      EXPECT_EQ(failure_of(line).kind(), ErrorKind::disconnected) << action;
      EXPECT_EQ(windows->count("Command"), ++commands) << action;
      EXPECT_EQ(windows->count("Delete"), commands) << action;
    }
  }
  windows->order("fail-Receive", "no-shell");
  EXPECT_EQ(failure_of("exit 0").kind(), ErrorKind::disconnected);
}

TEST_F(OverWinrm, TheStatusCountsIfTheHostGoesAfterIt) {
  windows->order("drop-Signal");
  EXPECT_EQ(cmd("exit 7"), 7);
}

TEST_F(OverWinrm, CancellingEndsTheProcessAndDeletesItsShell) {
  async::Signal has_started;
  const auto hear = [&](std::string_view more) {
    output += more;
    has_started.notify();
  };
  const auto run_for_long = [&]() -> Task<void> {
    co_await host->run(R"(sh -c "echo $$; exec sleep 600")", {.output = hear});
  };
  loop.run(async::race(has_started.wait(), run_for_long()));
  EXPECT_FALSE(fs::exists("/proc/" + trim(output)));
  EXPECT_EQ(windows->count("Signal"), 1);
  EXPECT_EQ(windows->count("Delete"), 1);
}

TEST_F(OverWinrm, PowerShellOfAnyLengthGetsItsOwnInput) {
  const std::string text = "it's \u2018\u00e9\u2019 $x \"%PATH%\"\n" + std::string(200'000, 'x');
  const std::string script = "using namespace System.Text\n[Console]::Out.Write(" +
                             powershell_quote(text) +
                             ")\n[Console]::Error.Write([Console]::In.ReadToEnd()); exit 9";
  EXPECT_EQ(powershell(script, "\u00fc\r\nin"), 9);
  EXPECT_TRUE(output == text);
  EXPECT_EQ(errors, "\u00fc\r\nin");
}

TEST_F(OverWinrm, PowerShellFailsAsItsLastStatementDoes) {
  EXPECT_EQ(powershell("sh -c 'exit 4'; 'fine' # a comment"), 0);
  EXPECT_EQ(output, "fine\n");
  EXPECT_EQ(powershell("sh -c 'exit 4'"), 4);
  EXPECT_EQ(powershell("Get-Item no-such-file"), 1);
  EXPECT_THAT(errors, HasSubstr("no-such-file"));
  EXPECT_EQ(powershell("throw 'oops'; 'more'"), 1);
  EXPECT_EQ(output, "");
  EXPECT_EQ(powershell("'one'; if ("), 1);
  EXPECT_THAT(errors, HasSubstr("line:1"));
}

TEST_F(OverWinrm, TheErrorsOfAnEncodedCommandAreText) {
  EXPECT_EQ(cmd("powershell -EncodedCommand " + to_base64(to_utf16("Write-Error 'a < b'"))), 1);
  EXPECT_THAT(errors, HasSubstr("a < b"));
  EXPECT_THAT(errors, testing::Not(HasSubstr("CLIXML")));
}

TEST_F(OverWinrm, AFileThatWasDamagedOnItsWayReplacesNothing) {
  const fs::path home = windows->folder() / "home";
  write_file(home / "file", "old");
  windows->order("damage-Send");
  const Error error = loop.run(
      test::error_of(host->upload("file", async::input_of(std::string(200'000, 'x')), 0600)));
  EXPECT_EQ(error.message(), "cannot upload file: it was damaged on its way");
  EXPECT_EQ(read_file(home / "file"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(home), {}), 1);
}

TEST_F(OverWinrm, AFolderCostsOneCommand) {
  const TemporaryFolder source;
  for (int number = 0; number < 100; ++number)
    write_file(source.path() / std::to_string(number), "x");
  loop.run(host->upload_folder("many", source.path() / ""));
  EXPECT_EQ(read_file(windows->folder() / "home/many/99"), "x");
  EXPECT_EQ(windows->count("Command"), 1);
}

}  // namespace
}  // namespace drover::remote
