#include "base/codec.hpp"

#include <rapidcheck.h>

#include <map>
#include <set>

#include "support/expect.hpp"

namespace drover {
namespace {

enum class Shade { light, dark };
BOOST_DESCRIBE_ENUM(Shade, light, dark)

struct Paint {
  Shade shade = Shade::light;
  std::uint8_t coats = 1;

  bool operator==(const Paint&) const = default;
};
DROVER_FIELDS(Paint, shade, coats)

struct Wall {
  std::string name;
  bool outside = false;
  std::optional<Paint> paint;
  std::map<int, std::set<std::int64_t>> holes;

  bool operator==(const Wall&) const = default;
};
DROVER_FIELDS(Wall, name, outside, paint, holes)

std::string complaint_about(const std::string& text) {
  const Error error = test::error_of([&] { decode<Wall>(text); });
  EXPECT_EQ(error.kind(), ErrorKind::invalid);
  return error.message();
}

TEST(Codec, WritesFieldsAndEnumsByName) {
  EXPECT_EQ(
      encode(Wall{"north", true, Paint{Shade::dark, 2}, {{7, {1, 2}}}}),
      R"({"name":"north","outside":true,"paint":{"shade":"dark","coats":2},"holes":{"7":[1,2]}})");
}

TEST(Codec, ReadsWhatAnotherReleaseWrote) {
  EXPECT_EQ(decode<Wall>(R"({"paint": {}, "height": 3})"), Wall{.paint = Paint{}});
}

TEST(Codec, NamesTheFieldThatIsWrong) {
  EXPECT_EQ(complaint_about(R"({"paint": {"shade": "pink"}})"),
            R"(paint: shade: expected a known name, found "pink")");
  EXPECT_EQ(complaint_about(R"({"paint": {"coats": 256}})"),
            "paint: coats: expected a number in range, found 256");
  EXPECT_EQ(complaint_about(R"({"outside": 1})"), "outside: expected true or false, found 1");
  EXPECT_EQ(complaint_about("[]"), "expected an object, found []");
}

TEST(Codec, RefusesMalformedAndBottomlessText) {
  EXPECT_THAT(complaint_about("{"), testing::StartsWith("malformed JSON"));
  EXPECT_THAT(complaint_about(std::string(100'000, '[')), testing::HasSubstr("too deep"));
  EXPECT_THAT(complaint_about(R"({"a": [1e999]})"), testing::HasSubstr("a number is too large"));
}

TEST(Codec, ReadsBackWhatItWrote) {
  EXPECT_TRUE(rc::check([](const std::string& name, bool painted, std::uint8_t coats,
                           const std::map<int, std::set<std::int64_t>>& holes) {
    Wall wall{.name = valid_utf8(name), .holes = holes};
    if (painted) wall.paint = Paint{Shade::dark, coats};
    RC_ASSERT(decode<Wall>(encode(wall)) == wall);
  }));
}

}  // namespace
}  // namespace drover
