#include "charm/bundle.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "base/digest.hpp"
#include "charm/bundle_files.hpp"

namespace drover::charm {
namespace {

using testing::HasSubstr;

constexpr const char* whole_bundle = R"(model: shop
description: Everything that a bundle can say.
applications:
  web:
    charm: ./web
    num_units: 3
    min_units: 2
    expose: true
    options: {port: 8080, title: 1.10}
  cache: {charm: redis, scale: 1, protected: true}
  spare: {charm: ./redis}
  logs: {charm: ./logs}
relations:
  - [web:db, cache]
  - [logs, web]
)";

using Bundles = BundleFiles;

void expect_whole_bundle(const Bundle& bundle) {
  EXPECT_EQ(bundle.model, "shop");
  const BundleApplication& web = bundle.applications.at("web");
  EXPECT_EQ(std::tie(web.units, web.min_units, web.exposed, web.is_protected),
            std::tuple(3, 2, true, false));
  EXPECT_EQ(web.options, (JsonObject{{"port", 8080}, {"title", "1.10"}}));
  const BundleApplication& cache = bundle.applications.at("cache");
  EXPECT_EQ(std::tie(cache.units, cache.exposed, cache.is_protected), std::tuple(1, false, true));
  EXPECT_EQ(cache.charm->metadata.name, "redis");
  EXPECT_EQ(bundle.applications.at("spare").units, 0);

  std::vector<std::string> relations;
  for (const auto& [provider, requirer] : bundle.relations) {
    relations.push_back(provider.label() + " " + requirer.label());
  }
  EXPECT_THAT(relations, testing::ElementsAre("cache:db web:db", "web:juju-info logs:host"));
}

TEST_F(Bundles, GiveTheSameHoweverTheyWereSaved) {
  const std::string clean = whole_bundle;
  for (const std::string& text :
       {clean, "\xEF\xBB\xBF" + clean, "---\n" + clean + "---\n",
        boost::replace_all_copy(clean, "\n", "\r\n"), boost::replace_all_copy(clean, "\n", " \n\n"),
        boost::replace_all_copy(clean, "true", "Yes")}) {
    SCOPED_TRACE(text);
    expect_whole_bundle(load(text));
  }
}

TEST_F(Bundles, FindCharmsRelativeToTheirFile) {
  put("packed.charm", load_archive(folder / "redis").bytes);
  put("deep/other.yml", "applications: {a: {charm: ../packed.charm}}");
  EXPECT_EQ(load_bundle(folder / "deep/other.yml").applications.at("a").charm->metadata.name,
            "redis");
}

TEST_F(Bundles, SayHowChangesRollOutAndWhatUnitsGet) {
  put("dark.css", "body {}");
  const Bundle bundle = load(R"(applications:
  web:
    charm: ./web
    batch: 2
    trust: true
    constraints: cores=2
    storage: {cache: "1G,2"}
    resources: {theme: ./dark.css}
)");
  const BundleApplication& web = bundle.applications.at("web");
  EXPECT_EQ(web.batch, 2);
  EXPECT_TRUE(web.is_trusted);
  EXPECT_EQ(web.constraints, wire::Constraints{.cores = 2});
  EXPECT_EQ(web.storage.at("cache"), (wire::StorageRequest{.count = 2, .size_mb = 1024}));
  EXPECT_EQ(web.resources.at("theme").file, folder / "dark.css");
  EXPECT_EQ(web.resources.at("theme").digest, sha256("body {}"));
}

TEST_F(Bundles, HaveAtLeastTheirMinimumOfUnits) {
  EXPECT_EQ(load("applications: {a: {charm: ./web, min_units: 2}}").applications.at("a").units, 2);
}

TEST_F(Bundles, ThatAreEmptyAreRefused) {
  for (const char* text : {"", "# later\n", "---\n", "{}", "applications:", "relations: []"}) {
    EXPECT_THAT(test::error_of([&] { load(text); }).render(),
                testing::AllOf(HasSubstr("the bundle is empty"), HasSubstr("bundle.yaml")));
  }
}

TEST_F(Bundles, ShowAnUnknownKeyWithTheNearestValidOne) {
  const Error error =
      test::error_of([&] { load("applications:\n  web:\n    charm: ./web\n    num_unit: 2\n"); });
  EXPECT_EQ(boost::replace_all_copy(error.render(), folder.string(), "shop"),
            "ERROR unknown key 'num_unit' in application 'web'\n"
            "  --> shop/bundle.yaml:4:5\n"
            "4 |     num_unit: 2\n"
            "  |     ^\n"
            "  hint: did you mean 'num_units'?\n");
}

TEST_F(Bundles, RefuseMistakesAtTheTop) {
  expect_refused(
      "", {{"\naplications: {}", 2, "did you mean 'applications'?"},
           {"Applications: {}", 1, "did you mean 'applications'?"},
           {"services: {}", 1, "rename it to 'applications'"},
           {"saas: {db: {url: other.db}}", 1, "one model"},
           {"bundle: kubernetes", 1, "machine charms"},
           {"model: My Shop\napplications: {web: {charm: ./web}}", 1, "not a valid model name"},
           {"applications: [web]", 1, "'applications' must be a map"},
           {"applications:\n  Web: {charm: ./web}", 2, "not a valid application name"},
           {"applications:\n  web:", 2, "application 'web' has no 'charm'"},
           {"applications:\n  web:\n    charm: ./wbe", 3, "did you mean 'web'?"},
           {"applications:\n  db:\n    charm: ch:mysql", 3, "downloads no charms"},
           {"applications:\n  a:\n    charm: ./logs\n    num_units: 1", 4, "subordinate"}});
}

TEST_F(Bundles, RefuseMistakesInAnApplication) {
  expect_refused("applications:\n  web:\n    charm: ./web\n    ",
                 {{"num_units: two", 4, "'num_units' must be a whole number"},
                  {"num_units: -1", 4, "from 0 to 100000"},
                  {"min_units: 100001", 4, "from 0 to 100000"},
                  {"min-units: 1", 4, "did you mean 'min_units'?"},
                  {"num_units: 1\n    scale: 1", 5, "both 'num_units' and 'scale'"},
                  {"protected: 1", 4, "'protected' must be true or false"},
                  {"options:\n      prot: 1", 5, "did you mean 'port'?"},
                  {"options:\n      port: eighty", 5, "option 'port' takes a whole number"},
                  {"options:\n      title: [a]", 5, "takes text in UTF-8, not a list"},
                  {"options:\n      title: include-file://x", 5, "not supported"},
                  {"channel: stable", 4, "'channel' in application 'web' is not supported"},
                  {"batch: -1", 4, "'batch' must be from 0"},
                  {"constraints: mme=4G", 4, "did you mean 'mem'?"},
                  {"storage: {cahce: 1G}", 4, "did you mean 'cache'?"},
                  {"storage: {cache: 3}", 4, "from 0 to 2"},
                  {"resources: {them: a.css}", 4, "did you mean 'theme'?"},
                  {"resources: {theme: absent.css}", 4, "absent.css"}});
}

TEST_F(Bundles, RefuseMistakesInARelation) {
  expect_refused(
      "applications: {web: {charm: ./web}, redis: {charm: ./redis}, spare: {charm: ./redis}}\n"
      "relations:\n",
      {{"- [web, redis]", 3, "'redis:db web:db' or 'redis:db web:sessions'"},
       {"- [web:db, reddis]", 3, "did you mean 'redis'?"},
       {"- [web:session, redis]", 3, "did you mean 'sessions'?"},
       {"- [redis, spare]", 3, "no endpoints that match"},
       {"- [web: db, redis]", 3, "no space after the colon"},
       {"- web:db redis", 3, "a list of two sides"},
       {"- [web:db, redis]\n- [redis, web:db]", 4, "given twice, first on line 3"},
       {"- [web:db, redis]\n- [web:db, spare]", 4, "its charm's limit is 1"}});
}

TEST_F(Bundles, PointIntoACharmThatIsWrong) {
  put("web/config.yaml", "options:\n  port: {type: itn}");
  EXPECT_THAT(test::error_of([&] { load(whole_bundle); }).render(),
              testing::AllOf(HasSubstr("web/config.yaml:2:"), HasSubstr("did you mean 'int'?")));
}

TEST_F(Bundles, AreToldFromOtherThings) {
  const auto refusal = [](const fs::path& path) {
    return test::error_of([&] { load_bundle(path); }).message();
  };
  EXPECT_THAT(refusal(folder / "absent"), HasSubstr("there is no bundle at"));
  EXPECT_THAT(refusal(folder / "web"), HasSubstr("is a charm, not a bundle"));
  EXPECT_THAT(refusal(folder), HasSubstr("has no bundle.yaml"));
}

}  // namespace
}  // namespace drover::charm
