#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Reaching : public OnEachProvider {
 protected:
  void SetUp() override {
    OnEachProvider::SetUp();
    if (IsSkipped()) return;
    bootstrap();
    change("deploy ./db");
  }
};

TEST_P(Reaching, BySshPassesInputOutputAndStatus) {
  const Ended ended = attempt("ssh db/0 -i unused 'tr a-z A-Z; echo oops >&2; exit 7'", "quiet");
  EXPECT_EQ(ended.output, "QUIET");
  EXPECT_EQ(ended.error, "oops\n");
  EXPECT_EQ(ended.status, 7);
  EXPECT_EQ(drover("ssh 0 head -c 9000000 /dev/zero").size(), 9'000'000);
}

TEST_P(Reaching, ByScpCopiesFoldersBothWays) {
  const std::string there = exec("db/0", "pwd") + "/copy";
  fs::create_directories(folder / "site/a b");
  write_file(folder / "site/a b/$(page)", "text", 0755);
  EXPECT_THAT(refusal("scp site db/0:" + there), HasSubstr("add -r"));

  drover("scp -- -r site db/0:" + there);
  EXPECT_EQ(exec("db/0", "stat -c %a copy/*/*"), "755");
  drover(fmt::format("scp -r 0:{} back", there));
  EXPECT_EQ(read_file(folder / "back/a b/$(page)"), "text");
}

INSTANTIATE_TEST_SUITE_P(On, Reaching, testing::Values("plain", "local"),
                         [](const auto& name) { return name.param; });

}  // namespace
}  // namespace drover::system
