#include "wire/secrets.hpp"

#include "base/digest.hpp"
#include "base/files.hpp"
#include "base/random.hpp"
#include "support/expect.hpp"

namespace drover::wire {
namespace {

TEST(SecretIds, AreFoundInEachFormThatCharmsSend) {
  const std::string id = secret_id_from(SecureRandom().bytes(secret_id_size));
  EXPECT_THAT(id, testing::MatchesRegex("[0-9a-v]{20}"));
  for (const std::string& text : {id, "secret:" + id, "secret://0f1e-2d3c/" + id}) {
    EXPECT_EQ(secret_id_in(text), id) << text;
  }
}

TEST(SecretIds, AreNotFoundInOtherText) {
  for (const char* text : {"", "secret:", "my-password", "secret:0123456789abcdefghi",
                           "secret:0123456789abcdefghiz", "other:0123456789abcdefghij"}) {
    EXPECT_EQ(secret_id_in(text), std::nullopt) << text;
  }
}

TEST(SecretContent, ComesAsTextAsBase64OrFromAFile) {
  const TemporaryFolder folder;
  write_file(folder.path() / "key", "two\nlines\n");
  Bag content;
  add_secret_value(content, "plain=a=b");
  add_secret_value(content, "coded#base64=/w==");
  add_secret_value(content, fmt::format("filed#file={}/key", folder.path().string()));
  EXPECT_EQ(
      content,
      (Bag{{"plain", to_base64("a=b")}, {"coded", "/w=="}, {"filed", to_base64("two\nlines\n")}}));
}

TEST(SecretContent, ThatIsMalformedIsNeverQuoted) {
  for (const char* pair : {"hunter2", "key#base64=hunter2!"}) {
    Bag content;
    const Error error = test::error_of([&] { add_secret_value(content, pair); });
    EXPECT_EQ(error.kind(), ErrorKind::invalid);
    EXPECT_THAT(error.render(), testing::Not(testing::HasSubstr("hunter2")));
  }
}

TEST(SecretContent, NeedsPlainKeysAndHasALimit) {
  const auto refusal = [](const Bag& content) {
    return test::error_of([&] { check_secret_content(content); }).kind();
  };
  EXPECT_NO_THROW(check_secret_content({{"tls-key2", to_base64(std::string(200'000, 'x'))}}));
  EXPECT_EQ(refusal({{"key", to_base64(std::string(300'000, 'x'))}}), ErrorKind::limit);
  EXPECT_EQ(refusal({}), ErrorKind::invalid);
  for (const char* key : {"", "Key", "2key", "-key", "key-", "a_key", "key#text"}) {
    EXPECT_EQ(refusal({{key, to_base64("x")}}), ErrorKind::invalid) << key;
  }
}

TEST(Grants, AreRevokedByTheirOwnNameOrAWiderOne) {
  const Grant to_unit{.reader = "web/0", .relation = 1};
  const Grant to_application{.reader = "web", .relation = 1};
  EXPECT_TRUE(to_unit.covers(to_unit));
  EXPECT_TRUE(to_application.covers(to_unit));
  EXPECT_TRUE(Grant{.reader = "web"}.covers(to_unit));
  EXPECT_FALSE(to_unit.covers(to_application));
  EXPECT_FALSE((Grant{.reader = "web", .relation = 2}.covers(to_unit)));
  EXPECT_FALSE(Grant{.reader = "db"}.covers(to_unit));
}

}  // namespace
}  // namespace drover::wire
