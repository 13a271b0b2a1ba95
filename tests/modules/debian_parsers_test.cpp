#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/debian/apt_cache.hpp"
#include "modules/debian/apt_keys.hpp"
#include "modules/debian/source_lists.hpp"
#include "modules/debian/versions.hpp"
#include "modules/packages/installed.hpp"

namespace drover::modules {
namespace {

TEST(DebianVersions, AreInDpkgsOrder) {
  const std::vector<std::string> rising = split(
      "0.9 1~~ 1~~a 1~ 1 1-0.1 1-1 1-1+b1 1-2 1a 1+ 1.0~rc1 1.0 1.0-1-1 1.2 1.10 "
      "99999999999999999999998 99999999999999999999999 1:0.1 10:0",
      ' ');
  for (std::size_t left = 0; left < rising.size(); ++left) {
    for (std::size_t right = 0; right < rising.size(); ++right) {
      EXPECT_TRUE(compare_debian_versions(rising[left], rising[right]) == (left <=> right))
          << rising[left] << " and " << rising[right];
    }
  }
  EXPECT_TRUE(compare_debian_versions("0:1.01-0", "1.1") == 0);
}

TEST(DebianVersions, AnyTextsHaveOneOrder) {
  const auto texts = rc::gen::container<std::string>(rc::gen::elementOf(std::string("019a.~+-:")));
  EXPECT_TRUE(rc::check([&] {
    const std::string one = *texts;
    const std::string other = *texts;
    RC_ASSERT(std::is_eq(compare_debian_versions(one, one)));
    RC_ASSERT(std::is_lt(compare_debian_versions(one + "~", one)));
    RC_ASSERT(std::is_lt(compare_debian_versions(one, other)) ==
              std::is_gt(compare_debian_versions(other, one)));
  }));
}

TEST(DpkgStatusFile, TellsArchitecturesAndStatesApart) {
  const DpkgStatus status(
      "\nPackage: libc6\r\nStatus: hold ok half-installed\r\nArchitecture: i386\r\n\r\n\n"
      "Package: dpkg\nStatus: install ok installed\nArchitecture: arm64\nDescription: x\n"
      " Version: 9\nVersion: 1.21\n\n"
      "Package: libc6\nStatus: deinstall ok config-files\nArchitecture: arm64");
  EXPECT_THAT(keys_of(status.packages()), testing::ElementsAre("dpkg", "libc6", "libc6:i386"));
  EXPECT_EQ(status.find("dpkg:arm64")->version, "1.21");
  EXPECT_FALSE(status.find("libc6")->is_unpacked());
  EXPECT_FALSE(status.find("libc6:i386")->is_installed());
  EXPECT_EQ(status.find("libc6:i386")->selection, "hold");
  EXPECT_EQ(status.find("dpkg:i386"), nullptr);
}

TEST(AptPolicy, GivesCandidatesVersionsAndOrigins) {
  const AptOffers offers = parse_apt_offers(R"(libc6:i386:
  Installed: 2.1
  Candidate: 1:2.2
  Version table:
     1:2.2 1001 (phased 10%)
       1001 http://a stable/main i386 Packages
        500 http://b stable/main i386 Packages
 *** 2.1 100
        100 /var/lib/dpkg/status
awk:
  Installed: (none)
  Candidate: (none)
  Version table:
)");
  const AptOffer& libc = offers.at("libc6:i386");
  EXPECT_EQ(libc.candidate, "1:2.2");
  ASSERT_EQ(libc.versions.size(), 2);
  EXPECT_EQ(libc.versions[0].first_source, "http://a stable/main i386 Packages");
  EXPECT_EQ(libc.versions[1].version, "2.1");
  EXPECT_EQ(offers.at("awk").candidate, "");

  EXPECT_THAT(parse_apt_origins(R"(Package files:
 100 /var/lib/dpkg/status
     release a=now
1001 http://a stable/main i386 Packages
     release v=12.1,o=Toys, Inc.,a=stable,b=i386
     origin a
)"),
              testing::ElementsAre(testing::Pair(libc.versions[0].first_source, "Toys, Inc.")));
}

TEST(AptSourceLists, KeepEveryOtherLine) {
  const std::string others = "## deb file:/a b c\r\n\n#deb-src file:/a b c\nnonsense";
  const std::string source = "deb file:/a b c";
  EXPECT_EQ(with_apt_source_enabled(others, source), std::nullopt);
  EXPECT_EQ(with_apt_source_enabled(" #deb  file:/a\tb c #why\r\n" + others, source),
            "deb file:/a b c # why\n" + others);
  EXPECT_EQ(without_apt_source("\xEF\xBB\xBF" + source + "\r\n" + others, source), others);
  EXPECT_EQ(without_apt_source("# " + source, source), "# " + source);
}

TEST(AptSourceLists, AreNamedAfterTheAddressWithoutItsPassword) {
  EXPECT_EQ(apt_list_name("deb [arch=amd64 a=b] http://me:p@ss@127.0.0.1:80/a-b/c.d/ x main"),
            "127_0_0_1_80_a_b_c_d");
  EXPECT_EQ(apt_list_name("deb-src file:/srv/toys.x/ ./"), "file_srv_toys_x");
  EXPECT_EQ(apt_list_name("ppa:toys/new_noble"), "ppa_toys_new_noble");
}

TEST(GpgListings, LeaveOutRevokedSubkeys) {
  const std::vector<GpgKey> keys = parse_gpg_keys(
      "tru::1:0\npub:e:255:22:AA:1\nfpr:::::::::00AA:\nsub:r:1:1:BB:\nsub:-:1:1:CC:\n");
  ASSERT_EQ(keys.size(), 2);
  EXPECT_TRUE(keys[0].is_expired);
  EXPECT_EQ(keys[1].id, "CC");
}

TEST(InstalledPackages, AreReadFromRpmAndApk) {
  EXPECT_EQ(data::to_repr(rpm_package_facts("a\t1\t2.el9\t3\tnoarch\nkey\tf\t5\t(none)\t(none)\n")),
            "[{'name': 'a', 'version': '1', 'release': '2.el9', 'epoch': 3, 'arch': 'noarch', "
            "'source': 'rpm'}, {'name': 'key', 'version': 'f', 'release': '5', 'epoch': None, "
            "'arch': None, 'source': 'rpm'}]");
  EXPECT_EQ(data::to_repr(apk_package_facts("C:Q1=\np:so:libc=1\nP:musl-utils\nV:1.2.5-r0\n\n")),
            "[{'name': 'musl-utils', 'version': '1.2.5', 'release': 'r0', 'source': 'apk'}]");
}

}  // namespace
}  // namespace drover::modules
