#include "charm/bundle_files.hpp"

namespace drover::charm {
namespace {

using testing::ElementsAre;

constexpr const char* base_bundle = R"(
machines: {0: {constraints: cores=1}}
applications:
  web: {charm: ./web, num_units: 2, expose: true, to: [0], options: {port: 80, title: Shop}}
  redis: {charm: ./redis}
relations:
  - [web:db, redis]
)";

class Overlays : public BundleFiles {
 protected:
  Overlays() { put("bundle.yaml", base_bundle); }

  Bundle overlaid(const std::vector<std::string>& texts) const {
    std::vector<fs::path> files;
    for (const std::string& text : texts) {
      files.push_back(folder / "site" / fmt::format("{}.yaml", files.size()));
      put(files.back(), text);
    }
    return load_bundle(folder, files);
  }
};

TEST_F(Overlays, ChangeOnlyTheKeysAndOptionsThatTheyGive) {
  const Bundle bundle = overlaid({"applications: {web: {num_units: 3, options: {port: 81}}}"});
  const BundleApplication& web = bundle.applications.at("web");
  EXPECT_EQ(web.units, 3);
  EXPECT_TRUE(web.exposed);
  EXPECT_EQ(web.options, (JsonObject{{"port", 81}, {"title", "Shop"}}));
}

TEST_F(Overlays, FollowTheBundlesLaterDocumentsAndEachOther) {
  put("bundle.yaml", std::string(base_bundle) + "---\napplications: {web: {num_units: 3}}");
  EXPECT_EQ(overlaid({}).applications.at("web").units, 3);
  const Bundle bundle =
      overlaid({"applications: {web: {num_units: 4}}", "applications: {web: {num_units: 5}}"});
  EXPECT_EQ(bundle.applications.at("web").units, 5);
}

TEST_F(Overlays, MayGiveTheNumberOfUnitsUnderItsOtherName) {
  EXPECT_EQ(overlaid({"applications: {web: {scale: 3}}"}).applications.at("web").units, 3);
}

TEST_F(Overlays, AppendRelationsAndMayRepeatOne) {
  const Bundle bundle = overlaid({"relations: [[web:sessions, redis], [redis, web:db]]"});
  ASSERT_EQ(bundle.relations.size(), 2);
  EXPECT_EQ(bundle.relations[1][1].label(), "web:sessions");
}

TEST_F(Overlays, ReplaceTheMachines) {
  const Bundle bundle = overlaid({"machines: {1: {}}\napplications: {web: {to: [1]}}"});
  EXPECT_THAT(keys_of(bundle.machines), ElementsAre("1"));
}

TEST_F(Overlays, RemoveAnApplicationThatTheyLeaveEmptyWithItsRelations) {
  const Bundle bundle = overlaid({"applications:\n  redis:"});
  EXPECT_THAT(keys_of(bundle.applications), ElementsAre("web"));
  EXPECT_TRUE(bundle.relations.empty());
}

TEST_F(Overlays, HavePathsRelativeToTheirOwnFile) {
  const Bundle bundle = overlaid({"applications: {logs: {charm: ../logs}}"});
  EXPECT_EQ(bundle.applications.at("logs").charm->metadata.name, "logs");
}

TEST_F(Overlays, ShowAMistakeInTheirOwnFile) {
  expect_refusals("site/0.yaml", [&](const std::string& text) { overlaid({text}); },
                  {{"applications:\n  web: {options: {prot: 1}}", 2, "did you mean 'port'?"},
                   {"applications:\n  wbe: {num_units: 1}", 2, "has no 'charm'"},
                   {"applications:\n  web: {offers: {}}", 2, "one model"}});
}

}  // namespace
}  // namespace drover::charm
