#include <rapidcheck.h>

#include "base/digest.hpp"
#include "cli/calls/waiting.hpp"
#include "cli/output/format.hpp"
#include "cli/output/table.hpp"
#include "cli/output/task_document.hpp"
#include "support/expect.hpp"

namespace drover::cli {
namespace {

TEST(PrintableText, SpellsOutControlsAndKeepsTheRest) {
  EXPECT_EQ(printable("é\ta\r\nb\r\x1b[0m\xc2\x9b"), "é\ta\nb\\x0d\\x1b[0m\\x9b");
  EXPECT_EQ(render_document("\x1b\x7f\xc2\x9b", Format::json), R"("\u001b\u007f\u009b")"
                                                               "\n");
}

TEST(PrintableText, IsUtf8WithNoControlsWhateverTheBytes) {
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    const std::string line = printable_line(bytes);
    RC_ASSERT(valid_utf8(line) == line);
    RC_ASSERT(std::ranges::none_of(line, [](unsigned char byte) { return std::iscntrl(byte); }));
    RC_ASSERT(printable_line(line) == line);
  }));
}

TEST(Tables, AlignByCharactersAndEndLinesWithoutSpaces) {
  EXPECT_EQ(render_table({{"Name", "Note", "More"}, {"café", "", ""}, {"ééééé", "x", "y"}}),
            "Name   Note  More\n"
            "café\n"
            "ééééé  x     y\n");
}

TEST(TaskDocuments, HaveTheShapeThatJujusClientsRead) {
  EXPECT_EQ(task_document("web/0", {.id = "4", .output = to_base64("hi\n")}), parse_json(R"({
      "id": "4", "unit": "web/0", "status": "completed",
      "results": {"return-code": 0, "stdout": "hi\n"}})"));
}

TEST(TaskDocuments, KeepBytesThatAreNotTextInBase64) {
  EXPECT_EQ(task_document("3", {.id = "5", .code = 2, .error = to_base64("\xff")}), parse_json(R"({
      "id": "5", "machine": "3", "status": "failed",
      "results": {"return-code": 2, "stderr": "/w==", "stderr-encoding": "base64"}})"));
}

TEST(Verdicts, NameTheUnitItsHookAndTheHooksOutput) {
  const wire::client::WaitResult result{.verdict = wire::client::Verdict::failed,
                                        .obstacles = {{.entity = "web/0",
                                                       .reason = "failed its install hook 3 times",
                                                       .output = "one\ntwo\n",
                                                       .hint = "mend it"}}};
  EXPECT_EQ(test::error_of([&] { check_settled(result, "see the log"); }).render(),
            R"(ERROR the model cannot settle
  web/0 failed its install hook 3 times
    | one
    | two
    hint: mend it
  hint: see the log
)");
}

}  // namespace
}  // namespace drover::cli
