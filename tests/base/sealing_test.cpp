#include "base/sealing.hpp"

#include <rapidcheck.h>

#include "base/digest.hpp"
#include "support/expect.hpp"

namespace drover {
namespace {

class Sealing : public testing::Test {
 protected:
  static ErrorKind refusal(const std::string& text, const char* key, const char* subject) {
    return test::error_of([&] { unseal(text, key, subject); }).kind();
  }

  SecureRandom random;
  std::string sealed = seal("a long password", "key", "secret/1", random);
};

TEST_F(Sealing, GivesAnyBytesBack) {
  EXPECT_TRUE(rc::check([&](const std::string& plain, const std::string& subject) {
    RC_ASSERT(unseal(seal(plain, "key", subject, random), "key", subject) == plain);
  }));
}

TEST_F(Sealing, HidesTheTextAndThatTwoAreTheSame) {
  EXPECT_THAT(from_base64(sealed), testing::Not(testing::HasSubstr("password")));
  EXPECT_NE(seal("a long password", "key", "secret/1", random), sealed);
}

TEST_F(Sealing, OpensOnlyWithItsKeyAndInItsOwnRecord) {
  EXPECT_EQ(refusal(sealed, "other key", "secret/1"), ErrorKind::failed);
  EXPECT_EQ(refusal(sealed, "key", "secret/2"), ErrorKind::failed);
}

TEST_F(Sealing, NoticesDamageAtAnyByte) {
  const std::string bytes = from_base64(sealed);
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    SCOPED_TRACE(index);
    std::string changed = bytes;
    changed[index] = static_cast<char>(~changed[index]);
    EXPECT_EQ(refusal(to_base64(changed), "key", "secret/1"), ErrorKind::failed);
    EXPECT_EQ(refusal(to_base64(bytes.substr(0, index)), "key", "secret/1"), ErrorKind::failed);
  }
}

}  // namespace
}  // namespace drover
