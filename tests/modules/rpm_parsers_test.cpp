#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/rpm/openpgp.hpp"
#include "modules/rpm/repo_file.hpp"
#include "modules/rpm/requests.hpp"
#include "modules/rpm/transaction_table.hpp"

namespace drover::modules {
namespace {

std::weak_ordering rpm_order_of(const std::string& left, const std::string& right) {
  return compare_rpm_versions(parse_rpm_version(left), parse_rpm_version(right));
}

TEST(RpmVersions, AreInRpmsOrder) {
  const std::vector<std::string> rising = split(
      "0.9 1~~ 1~rc1 1 1^git 1a 1.0-1 1.0-1.el9 1.0-2 1.0.1 1.2 1.10 99999999999999999999998 "
      "99999999999999999999999 1:0.1 10:0",
      ' ');
  for (std::size_t left = 0; left < rising.size(); ++left) {
    for (std::size_t right = 0; right < rising.size(); ++right) {
      EXPECT_TRUE(rpm_order_of(rising[left], rising[right]) == (left <=> right))
          << rising[left] << " and " << rising[right];
    }
  }
  EXPECT_TRUE(rpm_order_of("0:1.01-7", "1_1") == 0);
}

TEST(RpmVersions, AnyTextsHaveOneOrder) {
  const auto texts = rc::gen::container<std::string>(rc::gen::elementOf(std::string("019a.~^")));
  EXPECT_TRUE(rc::check([&] {
    const std::string one = *texts;
    const std::string other = *texts;
    RC_ASSERT(std::is_lt(rpm_order_of(one + "~", one)));
    RC_ASSERT(std::is_gt(rpm_order_of(one + "^", one)));
    RC_ASSERT(std::is_lt(rpm_order_of(one, other)) == std::is_gt(rpm_order_of(other, one)));
  }));
}

TEST(RpmRequests, NameAPackageInEachOfDnfsWays) {
  const RpmPackage package =
      parse_rpm_packages("a-b\t2:1.5-3.el9\tx86_64\tperl(X)\t1.1\tweb\t\n").at(0);
  for (const char* text : {"a-b", "a-b.x86_64", "a-b-1.5", "a-b-2:1.5-3.el9", "a-b-1.*",
                           "a-b-1.5-3.el9.x86_64", "a-b>=9", "a-b == 2:1.5"}) {
    EXPECT_TRUE(parse_rpm_request(text).names(package)) << text;
    EXPECT_THAT(parse_rpm_request(text).possible_names(), testing::Contains("a-b")) << text;
  }
  for (const char* text : {"a", "a-b.i686", "a-b-1", "a-b-1.5-3", "a-b < 2:1.5", "web"}) {
    EXPECT_FALSE(parse_rpm_request(text).names(package)) << text;
  }
  EXPECT_TRUE(parse_rpm_request("web > 7").is_provided_by(package));
  EXPECT_TRUE(parse_rpm_request("perl(X) >= 1").is_provided_by(package));
  EXPECT_FALSE(parse_rpm_request("perl(X) > 1.1").is_provided_by(package));
  EXPECT_EQ(parse_rpm_request("font(:lang=en)").relation, "");
}

std::string described_transaction(std::string_view table) {
  const RpmTransaction transaction = parse_transaction_table(table);
  std::string text = transaction.changes_modules ? "modules " : "";
  for (const RpmPackage& package : transaction.added) text += '+' + package.full_name() + ' ';
  for (const RpmPackage& package : transaction.removed) text += '-' + package.full_name() + ' ';
  return text;
}

TEST(TransactionTables, AreReadForEachProgram) {
  EXPECT_EQ(described_transaction(R"(Installing group/module packages:
 a-name-that-is-too-wide
        noarch  2:1.0-1   base  6 k
     replacing  old.noarch 0.9-1
Enabling module streams:
 nodejs         20
Installing Groups:
 Tools For All
Skipping packages with conflicts:
(add '--best' to command line to force their upgrade):
 c      noarch  1-1       base  6 k

Transaction Summary
Installing:
 d      noarch  1-1       base  6 k
)"),
            "modules +a-name-that-is-too-wide-2:1.0-1.noarch -old-0.9-1.noarch ");
  EXPECT_EQ(described_transaction("Package Arch Version Repository Size\n"
                                  "Upgrading:     \n"
                                  " a             x86_64 0:2-1 updates 1.0 KiB\n"
                                  "   replacing a x86_64 0:1-1 fedora  1.0 KiB\n"),
            "+a-2-1.x86_64 -a-1-1.x86_64 ");
  EXPECT_EQ(
      described_transaction("Installing for group install \"Tools\":\n a noarch 1-1 base 6 k\n"
                            "Removing for dependencies:\n b noarch 1-1 @base 6 k\n"),
      "+a-1-1.noarch -b-1-1.noarch ");
}

TEST(OpenPgpKeys, HaveTheFingerprintsThatGpgShows) {
  const std::string text = read_file(DROVER_SOURCE_DIR "/tests/machines/files/rpm/one.asc");
  const auto keys = parse_armored_keys("\xEF\xBB\xBF" + join(split(text, '\n'), "\r\n"));
  ASSERT_EQ(keys.size(), 2U);
  EXPECT_EQ(keys[0].fingerprint, "B8833CC267494722F2F864927F9BDB4ABB1F1E83");
  EXPECT_EQ(keys[1].id, "16B7037BBB662C48");
  EXPECT_TRUE(keys[1].is_subkey);
  EXPECT_THROW(parse_armored_keys(text.substr(0, 900)), Error);
}

TEST(OpenPgpKeys, AnyBytesAreReadOrRefused) {
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    try {
      const auto keys = parse_armored_keys("-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n" +
                                           to_base64("\xC6\x01\x04" + bytes) + "\n-----END");
      RC_ASSERT(!keys.empty());
    } catch (const Error& error) {
      RC_ASSERT(error.message().starts_with("the key is"));
    }
  }));
}

TEST(RepoFiles, KeepAllButTheRepositoryThatChanges) {
  RepoFile file("# Ours\r\n[a]\r\nbaseurl=x\r\n  y\r\n\r\n# About b\r\n[b]\r\nname=B");
  EXPECT_EQ(file.repositories().at("a").at("baseurl"), "x\ny");
  file.set("a", {{"name", "A"}});
  EXPECT_EQ(file.text(), "# Ours\r\n# About b\r\n[b]\r\nname=B\n[a]\nname = A\n\n");
}

TEST(RepoFiles, AnyTextIsKeptAndTakesANewRepository) {
  const auto texts = rc::gen::container<std::string>(rc::gen::elementOf(std::string("[]a=# \n\n")));
  EXPECT_TRUE(rc::check([&] {
    const std::string text = *texts;
    RepoFile file(text);
    RC_ASSERT(file.text() == text);
    file.set("a", {{"baseurl", "x\n[b]"}});
    RC_ASSERT(RepoFile(file.text()).repositories().at("a").at("baseurl") == "x\n[b]");
  }));
}

}  // namespace
}  // namespace drover::modules
