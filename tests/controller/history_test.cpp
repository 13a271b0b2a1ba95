#include "controller/hosting/history.hpp"

#include "controller/hosting/causes.hpp"
#include "model/workbench.hpp"

namespace drover::controller {
namespace {

using testing::ElementsAre;

class HookCauses : public testing::Test, protected model::Workbench {
 protected:
  HookCauses() { build_shop(); }

  void blame(const Cause& cause) { causes.note(take_changes(), cause); }

  void configure(const std::string& name) {
    run(model::update_application,
        model::UpdateApplication{.application = name, .config = {{"port", 1}}});
    blame({.chain = {"drover config " + name}});
  }

  Causes causes;
};

TEST_F(HookCauses, LeadBackThroughOtherHooksToTheUsersCommand) {
  configure("db");
  const Cause of_db = causes.behind({.unit = "db/0", .hook_kind = "config_changed"});
  commit({.unit = "db/0", .bags = {{web_db, {{"port", "1"}}}}});
  blame(of_db.leading_to("config-changed on db/0"));
  configure("web");

  const Cause of_web = causes.behind(
      {.unit = "web/0", .hook_kind = "relation_changed", .relation = web_db, .subject = "db/0"});
  EXPECT_THAT(of_web.chain, ElementsAre("config-changed on db/0", "drover config db"));
}

TEST_F(HookCauses, OfATeardownAreTheRemoval) {
  configure("db");
  run(model::destroy_unit, "db/0", false, model::sparing_storage);
  blame({.chain = {"drover remove-unit db/0"}});
  EXPECT_THAT(causes.behind({.unit = "db/0", .hook_kind = "stop"}).chain,
              ElementsAre("drover remove-unit db/0"));
}

TEST_F(HookCauses, AreBoundedAndKeepBothEnds) {
  Cause cause{.chain = {"drover up"}};
  for (int hook = 1; hook <= 100; ++hook) cause = cause.leading_to(std::to_string(hook));
  EXPECT_LT(cause.chain.size(), 20);
  EXPECT_EQ(cause.chain.front(), "100");
  EXPECT_EQ(cause.chain.back(), "drover up");
}

TEST(HookHistory, OutlivesItsControllerAndIsFilteredByApplication) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "history";
  const wire::HookRun failed{.unit = "web/1",
                             .hook = "start",
                             .duration_ms = 20,
                             .code = 1,
                             .output = "a\nb",
                             .causes = {"up"}};
  History(path).add({.unit = "web/0", .hook = "install"});
  History(path).add(failed);
  History(path).add({.unit = "db/0", .hook = "install"});

  EXPECT_EQ(History(path).read({}).size(), 3);
  EXPECT_EQ(encode(History(path).read({.last = 1, .include = {"web"}})),
            encode(std::vector{failed}));
}

}  // namespace
}  // namespace drover::controller
