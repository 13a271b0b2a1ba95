#include "play/assignment/live_output.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "base/text.hpp"
#include "data/utf8.hpp"

namespace drover::play {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(LiveLines, GivesEachLineOnceItHasEnded) {
  const data::SecretMask none;
  LiveLines lines(none);
  EXPECT_THAT(lines.feed("on"), IsEmpty());
  EXPECT_THAT(lines.feed("e\n\ntwo\r"), ElementsAre("one", "", "two"));
  EXPECT_THAT(lines.feed("\n\r\n\r10%\r20%"), ElementsAre("", "10%"));
  EXPECT_THAT(lines.finish(true), ElementsAre("20%"));
  EXPECT_THAT(lines.finish(true), IsEmpty());
}

TEST(LiveLines, MasksTheSameWhereverTheStreamIsCut) {
  EXPECT_TRUE(rc::check([] {
    const auto letters = rc::gen::container<std::string>(rc::gen::element('a', 'a', 'b', '\n'));
    data::SecretMask mask;
    for (const char* secret : {"aabab", "abab", "bbaab", "aabaabb"}) {
      if (*rc::gen::arbitrary<bool>()) mask.add(secret);
    }
    LiveLines lines(mask);
    std::string whole;
    std::string shown;
    for (const std::string& piece : *rc::gen::container<std::vector<std::string>>(letters)) {
      whole += piece;
      for (const std::string& line : lines.feed(piece)) shown += line + "\n";
    }
    for (const std::string& line : lines.feed("\n")) shown += line + "\n";
    RC_ASSERT(shown == mask.hide_in_text(whole) + "\n");
  }));
}

TEST(LiveLines, CutsAnEndlessLineBetweenCharactersAndNeverInASecret) {
  data::SecretMask mask;
  mask.add("hunter2");
  LiveLines lines(mask);
  std::string shown;
  for (int count = 0; count < 5000; ++count) {
    for (const std::string& line : lines.feed(count % 2 == 0 ? "€€hun" : "ter2")) {
      EXPECT_LE(line.size(), LiveLines::longest_line + 3);
      EXPECT_TRUE(data::is_utf8(line));
      shown += line;
    }
  }
  EXPECT_GE(shown.size(), 4 * LiveLines::longest_line);
  EXPECT_EQ(shown.find_first_of("hunter2"), shown.npos);
}

TEST(LiveLines, AStreamThatBreaksOffShowsNoBeginningOfASecret) {
  data::SecretMask mask;
  mask.add("hunter2");
  LiveLines lines(mask);
  lines.feed("it is hunte");
  EXPECT_THAT(lines.finish(false), ElementsAre("it is "));
  lines.feed("a hunt");
  EXPECT_THAT(lines.finish(true), ElementsAre("a hunt"));
}

}  // namespace
}  // namespace drover::play
