#include <gmock/gmock.h>

#include "controller/access/web_tokens.hpp"
#include "controller/web/exposition.hpp"
#include "controller/web/site.hpp"

namespace drover::controller::web {
namespace {

TEST(WebSite, ServesOnlyThePlainFilesOfItsFolder) {
  const TemporaryFolder parent;
  const fs::path folder = parent.path() / "dashboard";
  EXPECT_EQ(page_file(folder, "/").code, Code::unavailable);
  EXPECT_THAT(page_file(folder, "/").body, testing::HasSubstr("missing from " + folder.string()));

  fs::create_directories(folder / "inner");
  for (const char* name : {"index.html", "app.js", ".hidden", "inner/file", "../outside"}) {
    write_file(folder / name, name);
  }
  EXPECT_EQ(page_file(folder, "/").body, "index.html");
  EXPECT_EQ(page_file(folder, "/app.js").content_type, "text/javascript; charset=utf-8");
  const std::string outside = parent.path() / "outside";
  for (const std::string& path : std::vector<std::string>{
           "", "/..", "/.hidden", "/inner", "/inner/file", "/../outside", "/..%2foutside", outside,
           "/" + outside, std::string("/app.js\0.png", 12), "/" + std::string(5000, 'a')}) {
    EXPECT_EQ(page_file(folder, path).code, Code::not_found) << path;
  }
}

TEST(WebTokens, HoldOnlyWithTheirKeyModelAndExpiry) {
  const std::string token = dashboard_token("key", "model", 1000);
  EXPECT_EQ(dashboard_token_expiry(token, "key", "model"), 1000);
  EXPECT_FALSE(dashboard_token_expiry(token, "other", "model"));
  EXPECT_FALSE(dashboard_token_expiry(token, "key", "other"));
  for (const std::string& forged : {"9" + token, "0" + token, token + "0", metrics_token("key")}) {
    EXPECT_FALSE(dashboard_token_expiry(forged, "key", "model")) << forged;
  }
  EXPECT_FALSE(dashboard_token_expiry(dashboard_token("", "model", 1000), "", "model"));
  EXPECT_TRUE(is_metrics_token(metrics_token("key"), "key"));
  EXPECT_FALSE(is_metrics_token(metrics_token(""), ""));
}

TEST(Expositions, KeepAMetricTogetherAndEscapeItsLabels) {
  const Metric first{"a", "gauge", "One."};
  Exposition page;
  page.add(first, {{"name", "x\"y\\z\n"}, {"other", ""}}, 1);
  page.add({"b_total", "counter", "Two."}, {}, 123456789);
  page.add(first, {{"name", "w"}}, 0.5);
  EXPECT_EQ(page.text(), R"(# HELP a One.
# TYPE a gauge
a{name="x\"y\\z\n",other=""} 1
a{name="w"} 0.5
# HELP b_total Two.
# TYPE b_total counter
b_total 123456789
)");
}

}  // namespace
}  // namespace drover::controller::web
