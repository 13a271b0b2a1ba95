#include "cli/playbooks/output/display.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "async/loop.hpp"
#include "base/text.hpp"
#include "cli/playbooks/output/unified_diff.hpp"
#include "data/formats.hpp"

namespace drover::cli {
namespace {

std::string displayed(const DisplayOptions& options, const std::vector<play::Event>& events) {
  async::Loop loop;
  play::Events broadcaster(events.size(), async::WhenFull::wait);
  Display display(options);
  Task<void> following = display.follow(broadcaster.join());
  for (const play::Event& event : events) {
    broadcaster.try_send(std::make_shared<const play::Event>(event));
  }
  broadcaster.shutdown();
  testing::internal::CaptureStdout();
  loop.run(std::move(following));
  return testing::internal::GetCapturedStdout();
}

std::vector<play::Event> small_run() {
  const auto label = [](const char* name) {
    return std::make_shared<const play::TaskLabel>(
        play::TaskLabel{.name = name, .action = "command"});
  };
  const auto skipped = label("never");
  const auto loop = label("each");
  return {play::PlayStarted{.name = "web", .hosts = 1},
          play::TaskStarted{.task = skipped},
          play::TaskEnded{.task = skipped, .host = "h1", .ending = play::Ending::skipped},
          play::TaskStarted{.task = loop},
          play::TaskEnded{
              .task = loop, .host = "h1", .ending = play::Ending::changed, .item_label = "\x1b[2J"},
          play::TaskEnded{.task = loop,
                          .host = "h1",
                          .ending = play::Ending::failed,
                          .result = {{"rc", 1}, {"failed", true}},
                          .item_label = 2},
          play::TaskEnded{.task = loop,
                          .host = "h1",
                          .ending = play::Ending::failed,
                          .is_loop = true,
                          .is_ignored = true},
          play::Recap{.hosts = {{"h1", {.ok = 1, .skipped = 1, .ignored = 1}}}}};
}

TEST(RunDisplay, GivesAnsiblesLinesAndLetsNoHostDriveTheTerminal) {
  EXPECT_THAT(
      split(displayed({.width = 20}, small_run()), '\n'),
      testing::ElementsAre(
          "", "PLAY [web] *********", "", "TASK [never] *******", "skipping: [h1]", "",
          "TASK [each] ********",
          testing::AllOf(testing::StartsWith("changed: [h1] => (item="),
                         testing::Not(testing::HasSubstr("\x1b"))),
          R"(failed: [h1] (item=2) => {"rc": 1})", "...ignoring", "", "PLAY RECAP *********",
          "h1                         : ok=1    changed=0    unreachable=0    failed=0    "
          "skipped=1    rescued=0    ignored=1   ",
          "", ""));
}

TEST(RunDisplay, LetsNoControlCharacterOfAResultThroughInAnyStyle) {
  const std::string text = "\x1b]0;title\a\u009b2J\x9b\r\b";
  const auto task = std::make_shared<const play::TaskLabel>(play::TaskLabel{.action = "command"});
  const data::Dict diff{{"before", ""}, {"after", text}, {"after_header", text}};
  const data::Dict result{{"changed", true}, {"rc", 0},     {"stdout", text},
                          {text, text},      {"msg", text}, {"diff", data::List(150, diff)}};
  const std::vector<play::Event> events{play::PlayStarted{.hosts = 1},
                                        play::TaskEnded{.task = task,
                                                        .host = "h1",
                                                        .ending = play::Ending::changed,
                                                        .result = result,
                                                        .shows_result = true,
                                                        .shows_diff = true},
                                        play::Recap{}};
  using Style = DisplayOptions::Style;
  for (const Style style :
       {Style::tasks, Style::one_line, Style::json_lines, Style::json_document}) {
    for (const bool as_yaml : {false, true}) {
      const std::string shown = displayed({.style = style, .results_as_yaml = as_yaml}, events);
      EXPECT_THAT(shown, testing::HasSubstr("title"));
      EXPECT_EQ(shown.find_first_of("\x1b\a\x9b\r\b"), std::string::npos) << shown;
    }
  }
  EXPECT_THAT(displayed({}, events), testing::HasSubstr("diff skipped: 50 more"));
}

TEST(RunDisplay, HidesTheBannerOfATaskWithNothingToShow) {
  const std::string text = displayed({.shows_skipped = false}, small_run());
  EXPECT_THAT(text, testing::Not(testing::HasSubstr("never")));
  EXPECT_THAT(text, testing::HasSubstr("TASK [each]"));
}

TEST(RunDisplay, GivesOneJsonObjectForEachEvent) {
  std::vector<std::string> kinds;
  const std::string text = displayed({.style = DisplayOptions::Style::json_lines}, small_run());
  for (const std::string& line : split(trim(text), '\n')) {
    kinds.push_back(data::read_json(line).as_dict().get("event").as_string());
  }
  EXPECT_EQ(join(kinds, " "), "play task result task item item result recap");
}

TEST(UnifiedDiff, HasHunksAsDiffWritesThem) {
  EXPECT_EQ(join(unified_diff("a\nb\nc\nd\ne\nf\n", "A\nb\nc\nd\ne\nf\ng", 1), "|"),
            "@@ -1,2 +1,2 @@|-a|+A| b|@@ -6 +6,2 @@| f|+g|\\ No newline at end of file");
  EXPECT_EQ(join(unified_diff("", "a\n", 3), "|"), "@@ -0,0 +1 @@|+a");
}

TEST(UnifiedDiff, HoldsBothTextsWhenAllIsContext) {
  EXPECT_TRUE(rc::check([] {
    const auto any_lines = rc::gen::container<std::vector<std::string>>(
        rc::gen::element<std::string>("a\n", "b\n", "c\n", "\n"));
    const std::string before = join(*any_lines, "");
    const std::string after = join(*any_lines, "");
    RC_PRE(before != after);
    std::string old_side;
    std::string new_side;
    for (const std::string& line : unified_diff(before, after, 1000)) {
      if (line[0] == ' ' || line[0] == '-') old_side += line.substr(1) + "\n";
      if (line[0] == ' ' || line[0] == '+') new_side += line.substr(1) + "\n";
    }
    RC_ASSERT(old_side == before);
    RC_ASSERT(new_side == after);
  }));
}

}  // namespace
}  // namespace drover::cli
