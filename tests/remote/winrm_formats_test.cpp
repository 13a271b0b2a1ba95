// What WinRM's parts make of bytes, with no server.

#include <rapidcheck.h>

#include <boost/algorithm/hex.hpp>

#include "base/digest.hpp"
#include "remote/windows_text.hpp"
#include "remote/winrm/clixml.hpp"
#include "remote/winrm/ntlm.hpp"
#include "remote/winrm/windows_upload.hpp"
#include "remote/winrm/wsman_messages.hpp"
#include "support/expect.hpp"

namespace drover::remote {
namespace {

using namespace std::string_literals;

TEST(WindowsText, IsQuotedForEachReader) {
  EXPECT_EQ(powershell_quote("it's \u2019$x"), "'it''s \u2019\u2019$x'");
  EXPECT_EQ(windows_quote(R"(C:\plain\)"), R"(C:\plain\)");
  EXPECT_EQ(windows_quote(""), R"("")");
  EXPECT_EQ(windows_quote(R"(a\b \"c\)"), R"("a\b \\\"c\\")");
  EXPECT_EQ(cmd_escape(R"("a" & %b%)"), R"(^"a^" ^& ^%b^%)");
  EXPECT_EQ(to_utf16("a\U0001F600"), "a\0\x3D\xD8\x00\xDE"s);
}

TEST(WindowsText, AScriptIsEncodedForItsInterpreter) {
  const std::string mark = "\xEF\xBB\xBF";
  EXPECT_EQ(as_windows_script("a.PS1", "x\n"), mark + "x\n");
  EXPECT_EQ(as_windows_script("a.ps1", mark + "x"), mark + "x");
  EXPECT_EQ(as_windows_script("a.ps1", "\xFF\xFEx\0"s), "\xFF\xFEx\0"s);
  EXPECT_EQ(as_windows_script("a.cmd", mark + "x\ny\r\n"), "x\r\ny\r\n");
}

TEST(WindowsText, ABatchFileGetsNoArgumentThatCouldRun) {
  EXPECT_EQ(windows_script_command("a.cmd", {"b c", "d=e", ""}), R"(call a.cmd "b c" "d=e" "")");
  EXPECT_EQ(test::error_of([] { windows_script_command("a.cmd", {"b&c"}); }).kind(),
            ErrorKind::invalid);
}

std::string clixml_in_pieces(std::string_view text, std::size_t piece_size) {
  ClixmlFilter filter;
  std::string plain;
  for (std::size_t at = 0; at < text.size(); at += piece_size) {
    plain += filter.add(text.substr(at, piece_size));
  }
  return plain + filter.finish();
}

TEST(Clixml, BecomesTextHoweverItIsCut) {
  const std::string text =
      "#< CLIXML\r\nfrom a program\r\n"
      R"(<Objs Version="1.1.0.1"><Obj S="progress"><MS><S>Preparing</S></MS></Obj>)"
      R"(<S S="Error">a &lt; b_x005F_x000A_ _xD83D__xDE00__x000D__x000A_</S>)"
      R"(<S S="warning">careful</S></Objs><Objs cut short)";
  for (const std::size_t piece_size : {1, 7, 1000}) {
    EXPECT_EQ(clixml_in_pieces(text, piece_size),
              "from a program\r\na < b_x000A_ \U0001F600\r\nWARNING: careful\r\n<Objs cut short");
  }
}

TEST(Clixml, OtherErrorsPassUnchanged) {
  EXPECT_TRUE(rc::check([](const std::string& rest) {
    const std::string text = "#< CLI"s.substr(0, *rc::gen::inRange(0, 7)) + rest;
    RC_ASSERT(clixml_in_pieces(text, *rc::gen::inRange(1, 9)) == text);
  }));
}

std::optional<WsmanAnswer> wsman_answer_with_status(const std::string& status) {
  return parse_wsman_answer(
      R"(<e:Envelope><e:Body><r:ReceiveResponse><r:Stream Name="stderr">aGk=</r:Stream>)"
      R"(<r:CommandState State="x/CommandState/Done"><r:ExitCode>)" +
      status + "</r:ExitCode></r:CommandState></r:ReceiveResponse></e:Body></e:Envelope>");
}

TEST(WsmanMessages, AStatusIsSignedOrUnsignedButNeverMissing) {
  EXPECT_EQ(wsman_answer_with_status("3221225477")->status, -1073741819);
  EXPECT_EQ(wsman_answer_with_status("-1073741819")->status, -1073741819);
  EXPECT_FALSE(wsman_answer_with_status(""));
  EXPECT_FALSE(parse_wsman_answer("<html><Body>Not Found</Body></html>"));
}

TEST(WsmanMessages, TheLargestInputFitsAnEnvelope) {
  const std::string id(36, 'f');
  const WsmanRequest request = send_request({id, id}, std::string(largest_wsman_input, 'x'));
  EXPECT_LE(wsman_envelope(request, std::string(2000, 'u'), id, 20s).size(),
            largest_wsman_envelope);
}

/// The numbers of the example in [MS-NLMP] 4.2.4.
class NtlmExampleRandom final : public Random {
 public:
  std::string bytes(std::size_t count) override {
    return std::string(count, count == 8 ? '\xAA' : '\x55');
  }
};

std::string ntlm_example_challenge() {
  return boost::algorithm::unhex(
      "4e544c4d53535000020000000c000c003800000033828ae20123456789abcdef0000000000000000"
      "2400240044000000060070170000000f53006500720076006500720002000c0044006f006d006100"
      "69006e0001000c0053006500720076006500720000000000"s);
}

TEST(Ntlm, SealsAsTheSpecificationsExampleDoes) {
  NtlmExampleRandom random;
  NtlmSession session(R"(Domain\User)", "Password", ntlm_example_challenge(), random);
  EXPECT_EQ(to_hex(session.seal(to_utf16("Plaintext"))),
            "010000007fb38ec5c55d497600000000"
            "54e50165bf1936dc996020c1811b0f06fb5f");
  EXPECT_EQ(test::error_of([&] { session.unseal("sixteen letters and a forgery"); }).kind(),
            ErrorKind::disconnected);
}

TEST(Ntlm, AChallengeThatIsCutShortIsRefused) {
  NtlmExampleRandom random;
  const std::string whole = ntlm_example_challenge();
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const auto log_in = [&] { return NtlmSession("a", "b", whole.substr(0, size), random); };
    EXPECT_EQ(test::error_of(log_in).kind(), ErrorKind::denied);
  }
}

TEST(WindowsUploads, WhatWindowsCannotHoldIsRefusedBeforeAnythingIsSent) {
  const auto refusal_of = [](const std::vector<std::string>& names) {
    const TemporaryFolder source;
    for (const std::string& name : names) write_file(source.path() / name, "");
    return test::error_of([&] { WindowsUpload(".part").add_folder("to", source.path()); });
  };
  for (const std::string name : {R"(..\up)", "file:stream", "dot.", "\xFF"}) {
    EXPECT_THAT(refusal_of({name}).message(), testing::HasSubstr("does not allow that name"));
  }
  EXPECT_THAT(refusal_of({"Makefile", "makefile"}).message(), testing::HasSubstr("ignores case"));
}

TEST(WindowsUploads, AFolderThatHoldsItselfIsRefused) {
  const TemporaryFolder source;
  fs::create_directory_symlink(".", source.path() / "again");
  EXPECT_EQ(test::error_of([&] { WindowsUpload(".part").add_folder("to", source.path()); }).kind(),
            ErrorKind::invalid);
}

TEST(WindowsUploads, AnEndlessFileIsReadOnlyAsItIsSent) {
  std::size_t read = 0;
  WindowsUpload upload(".part");
  upload.add_file("file", [&] {
    read += 1000;
    return std::string(1000, 'x');
  });
  EXPECT_EQ(upload.next_piece().size(), largest_wsman_input);
  EXPECT_LT(read, largest_wsman_input);
}

}  // namespace
}  // namespace drover::remote
