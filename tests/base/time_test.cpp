#include "base/time.hpp"

#include <rapidcheck.h>

#include "support/expect.hpp"

namespace drover {
namespace {

TEST(Durations, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_duration("1h30m"), 90min);
  EXPECT_EQ(parse_duration("0.5s"), 500ms);
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  EXPECT_EQ(parse_duration(" 5M "), 5min);
  EXPECT_EQ(parse_duration("90"), 90s);
  EXPECT_EQ(parse_duration("0"), 0s);
}

TEST(Durations, AreRefusedWhenMalformedOrEndless) {
  for (const char* text : {"", "s", "-1s", "5 minutes", "1h30", "1d", "1..2s", "nans", "1e3s"}) {
    EXPECT_EQ(test::error_of([&] { parse_duration(text); }).kind(), ErrorKind::invalid) << text;
  }
  EXPECT_EQ(test::error_of([] { parse_duration("99999999h"); }).kind(), ErrorKind::limit);
}

TEST(Durations, AreWrittenSoThatTheyReadBack) {
  EXPECT_EQ(format_duration(90s), "1m30s");
  EXPECT_EQ(format_duration(0s), "0s");
  EXPECT_TRUE(rc::check([](std::uint32_t milliseconds) {
    RC_ASSERT(parse_duration(format_duration(Duration(milliseconds))).count() == milliseconds);
  }));
}

TEST(Timestamps, AreWrittenInUtc) {
  EXPECT_EQ(format_timestamp(1'700'000'000'999), "2023-11-14T22:13:20Z");
}

}  // namespace
}  // namespace drover
