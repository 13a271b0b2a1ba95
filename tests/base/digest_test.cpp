#include "base/digest.hpp"

#include <rapidcheck.h>

#include "base/random.hpp"
#include "support/expect.hpp"

namespace drover {
namespace {

TEST(Digests, MatchThePublishedVector) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Base64, CarriesAnyBytes) {
  EXPECT_EQ(to_base64("fooba"), "Zm9vYmE=");
  EXPECT_TRUE(rc::check(
      [](const std::string& bytes) { RC_ASSERT(from_base64(to_base64(bytes)) == bytes); }));
}

TEST(Base64, RefusesWhatItWouldReadWrongly) {
  for (const char* text : {"Q", "QQ=", "Q!==", "====", "QQ==\n", "QQ==QQ==", "Q=Q="}) {
    EXPECT_EQ(test::error_of([&] { from_base64(text); }).kind(), ErrorKind::invalid) << text;
  }
}

TEST(Secrets, AreEqualOnlyInFull) {
  EXPECT_TRUE(secrets_equal("abc", "abc"));
  EXPECT_FALSE(secrets_equal("abc", "abd"));
  EXPECT_FALSE(secrets_equal("", "abc"));
}

TEST(Randomness, ComesInAnyAmountAndDoesNotRepeat) {
  SecureRandom random;
  EXPECT_NE(random.token(), random.token());
  EXPECT_NE(random.bytes(1000).substr(900), std::string(100, '\0'));
  EXPECT_THAT(random.uuid(), testing::MatchesRegex(
                                 "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}"));
}

}  // namespace
}  // namespace drover
