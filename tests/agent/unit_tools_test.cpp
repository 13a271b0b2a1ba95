// A unit's state, goals, storage, resources and machine. Of two forms, the first is that of ops 2.

#include "agent/tool_fixture.hpp"
#include "base/digest.hpp"

namespace drover::agent {
namespace {

using testing::HasSubstr;
namespace uniter = wire::uniter;

/// The unit holds data/0, and may add two of "logs".
class UnitTools : public ToolFixture {
 protected:
  UnitTools() {
    local.storage = {"data/0"};
    remote.view.storage = {{"data/0", {.location = "/srv/data"}}, {"logs/1", {}}};
    remote.view.storage_room = {{"data", 0}, {"logs", 2}};
    controller.answer(uniter::read_state, {{"count", "1"}});
  }
};

TEST_F(UnitTools, StateGetPrintsTheRawValueOrNothing) {
  EXPECT_EQ(run({"state-get", "count"}), "1\n");
  EXPECT_EQ(run({"state-get", "absent"}), "");
  EXPECT_EQ(json_from({"state-get", "--format=json", "count"}), "1");
  EXPECT_EQ(json_from({"state-get", "--format=json"}), parse_json(R"({"count": "1"})"));
}

TEST_F(UnitTools, StateWaitsForTheCommitAndShowsTheHooksOwnWrites) {
  run({"state-set", "count=1"});
  EXPECT_FALSE(context->commit());
  run({"state-set", "--file", "-"}, "\"#notices#\": |\n  - a\n");
  run({"state-set", "--file", "-"}, R"({"b": "2"})");
  run({"state-delete", "count"});
  EXPECT_EQ(writes().state, (wire::Bag{{"#notices#", "- a\n"}, {"b", "2"}}));
  EXPECT_EQ(run({"state-get", "count"}), "");
}

TEST_F(UnitTools, GoalStateHasTimesThatOpsParses) {
  const wire::Status active{.current = "active", .since = 86'400'000};
  controller.answer(uniter::goal_state,
                    {.units = {{"web/0", active}}, .relations = {{"db", {{"pg", active}}}}});
  EXPECT_EQ(json_from({"goal-state", "--format=json"}), parse_json(R"({
    "units": {"web/0": {"status": "active", "since": "1970-01-02 00:00:00Z"}},
    "relations": {"db": {"pg": {"status": "active", "since": "1970-01-02 00:00:00Z"}}}})"));
}

TEST_F(UnitTools, AVersionMayLookLikeAFlag) {
  controller.answer(uniter::set_version, {});
  run({"application-version-set", "--", "-1.0"});
  EXPECT_EQ(controller.last_asked(uniter::set_version).text, "-1.0");
}

TEST_F(UnitTools, RelationModelGetGivesThisModel) {
  for (const Words& words : {Words{"relation-model-get", "-r", "7", "--format=json"},
                             Words{"relation-model-get", "--format=json", "-r", "db:7"}}) {
    EXPECT_EQ(json_from(words), parse_json(R"({"uuid": "u"})"));
  }
}

TEST_F(UnitTools, StorageIsListedFromItsAttachedHookOn) {
  EXPECT_EQ(run({"storage-list", "data", "--format=json"}), "[\"data/0\"]\n");
  EXPECT_EQ(run({"storage-list", "--format=json", "logs"}), "[]\n");
  begin(Hook{.kind = HookKind::storage_attached, .storage = "logs/1"});
  EXPECT_EQ(run({"storage-list", "--format=json", "logs"}), "[\"logs/1\"]\n");
}

TEST_F(UnitTools, StorageGetGivesOneAttributeOrAll) {
  EXPECT_EQ(json_from({"storage-get", "-s", "data/0", "location", "--format=json"}), "/srv/data");
  EXPECT_EQ(json_from({"storage-get", "--format=json", "-s", "data/0"}),
            parse_json(R"({"kind": "filesystem", "location": "/srv/data"})"));
  EXPECT_THAT(refusal({"storage-get", "-s", "data/9"}), HasSubstr("not found"));
  EXPECT_THAT(refusal({"storage-get", "location"}), HasSubstr("with -s"));

  begin(Hook{.kind = HookKind::storage_detaching, .storage = "data/0"});
  EXPECT_EQ(run({"storage-get", "location"}), "/srv/data\n");
}

TEST_F(UnitTools, StorageAddWaitsForTheCommitAndKeepsToTheRoomLeft) {
  run({"storage-add", "logs=1"});
  EXPECT_THAT(refusal({"storage-add", "logs=2"}), HasSubstr("room for 1 more"));
  EXPECT_THAT(refusal({"storage-add", "logs=0"}), HasSubstr("NAME=COUNT"));
  EXPECT_THAT(refusal({"storage-add", "cache=1"}), HasSubstr("no storage 'cache'"));
  EXPECT_EQ(writes().new_storage, (std::map<std::string, int>{{"logs", 1}}));
}

TEST_F(UnitTools, ResourceGetPrintsAPathOnlyForAFileThatCameWhole) {
  uniter::Piece piece{.digest = sha256("whole"), .data = to_base64("torn"), .last = true};
  controller.answer(uniter::read_resource, piece);
  EXPECT_THAT(refusal({"resource-get", "jar"}), HasSubstr("checksum"));
  piece.data = to_base64("whole");
  controller.answer(uniter::read_resource, piece);
  EXPECT_EQ(run({"resource-get", "jar"}), "/resources/jar\n");
}

TEST_F(UnitTools, ARebootIsOnlyForAMachineWithASystemOfItsOwn) {
  config.owns_system = false;
  EXPECT_THAT(refusal({"juju-reboot"}), HasSubstr("cannot reboot"));
  EXPECT_EQ(context->reboot, Reboot::no);
  config.owns_system = true;
  run({"juju-reboot"});
  EXPECT_EQ(context->reboot, Reboot::afterwards);
}

TEST_F(UnitTools, CredentialGetNeedsTrust) {
  EXPECT_THAT(refusal({"credential-get", "--format=json"}), HasSubstr("permission denied"));
  remote.view.is_trusted = true;
  const JsonObject cloud = json_from({"credential-get", "--format=json"}).as_object();
  EXPECT_TRUE(cloud.contains("type") && cloud.contains("name"));
}

TEST_F(UnitTools, OpenPortFailsPastTheLimitWhereClosePortStillWorks) {
  for (int port = 1; port <= 1000; ++port) remote.view.openings.insert({{port, port}, ""});
  run({"open-port", "5000"});
  begin();
  for (int port = 1001; port <= 1200; ++port) remote.view.openings.insert({{port, port}, ""});
  EXPECT_THAT(refusal({"open-port", "5000"}), HasSubstr("at most 64 KB"));
  run({"close-port", "80"});
  EXPECT_EQ(writes().openings.value().size(), 1199);
}

}  // namespace
}  // namespace drover::agent
