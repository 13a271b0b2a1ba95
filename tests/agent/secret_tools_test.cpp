// Of two forms of a call, the first is that of ops 2 and the second that of ops 3.

#include "agent/tool_fixture.hpp"
#include "base/digest.hpp"
#include "base/files.hpp"
#include "wire/allowances.hpp"

namespace drover::agent {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
namespace uniter = wire::uniter;

/// The application owns a secret, labelled "login", which is at its second revision.
class SecretTools : public ToolFixture {
 protected:
  SecretTools() {
    write_file(folder.path() / "value", "new\n");
    own_as("web");
    controller.answer(uniter::check_secrets, {});
    controller.answer(uniter::read_secret, {{"password", to_base64("old")}});
  }

  void own_as(const std::string& owner) {
    controller.answer(uniter::owned_secrets, {{.id = id,
                                               .owner = owner,
                                               .label = "login",
                                               .revision = 2,
                                               .expires = 86'400'000,
                                               .rotation = wire::Rotation::daily}});
  }

  /// The one change that this call makes in a hook of its own.
  wire::SecretChange change_by(const Words& words) {
    begin();
    run(words);
    EXPECT_EQ(writes().secrets.size(), 1);
    return writes().secrets.empty() ? wire::SecretChange{} : writes().secrets.begin()->second;
  }

  TemporaryFolder folder;
  const std::string id = "0123456789abcdefghij";
  const std::string uri = "secret:" + id;
  const std::string from_file = "password#file=" + (folder.path() / "value").string();
  const wire::Bag new_content{{"password", to_base64("new\n")}};
};

TEST_F(SecretTools, AddPrintsAUriAndKeepsAllThatItWasGiven) {
  const std::string printed = run({"secret-add", "--label", "a=b", "--description", "for pg",
                                   "--rotate", "hourly", "--owner", "unit", from_file});
  EXPECT_THAT(printed, testing::MatchesRegex("secret:[0-9a-v]{20}\n"));
  const std::string added = wire::secret_id_in(trim(printed)).value();
  const wire::SecretChange expected{.id = added,
                                    .owner = "web/0",
                                    .label = "a=b",
                                    .description = "for pg",
                                    .rotation = wire::Rotation::hourly,
                                    .content = new_content};
  EXPECT_EQ(writes().secrets.at(added), expected);
}

TEST_F(SecretTools, ANewOneIsTheApplicationsUnlessItSaysOtherwise) {
  EXPECT_EQ(change_by({"secret-add", from_file}).owner, "web");
  EXPECT_EQ(change_by({"secret-add", "--owner", "application", from_file}).owner, "web");
  EXPECT_EQ(writes().term, term);
}

TEST_F(SecretTools, AnExpiryMayLackItsZone) {
  for (const char* time : {"1970-01-02T00:00:00Z", "1970-01-02T00:00:00",
                           "1970-01-02T00:00:00.123456", "1970-01-02T02:00:00+02:00"}) {
    EXPECT_EQ(change_by({"secret-add", "--expire", time, from_file}).expires, 86'400'000) << time;
  }
}

TEST_F(SecretTools, ANewOneCanBeReadChangedAndGrantedInTheSameHook) {
  const std::string added = trim(run({"secret-add", "--label", "fresh", "token=1"}));
  run({"secret-set", added, "token=2"});
  run({"secret-grant", added, "--relation", "7"});
  EXPECT_EQ(json_from({"secret-get", added, "--format=json"}), parse_json(R"({"token": "2"})"));
  EXPECT_EQ(json_from({"secret-get", "--label", "fresh", "--format=json"}),
            parse_json(R"({"token": "2"})"));
  EXPECT_EQ(writes().secrets.size(), 1);
}

TEST_F(SecretTools, SetPassesOverTheOwnerThatOps3SendsEvenForAUnitsSecret) {
  own_as("web/0");
  lose_the_lead();
  const wire::SecretChange expected{.id = id, .description = "d", .content = new_content};
  EXPECT_EQ(change_by({"secret-set", uri, "--description", "d", from_file}), expected);
  EXPECT_EQ(
      change_by({"secret-set", "--description", "d", "--owner", "application", uri, from_file}),
      expected);
}

TEST_F(SecretTools, GetTakesAnIdInAnyFormALabelOrBoth) {
  const std::vector<std::pair<Words, uniter::ReadSecret>> table{
      {{"secret-get", uri, "--format=json"}, {.id = id}},
      {{"secret-get", "--format=json", "secret://u/" + id, "--peek"}, {.id = id, .peek = true}},
      {{"secret-get", "--label", "a", "--format=json"}, {.label = "a"}},
      {{"secret-get", "--format=json", uri, "--label", "a", "--refresh"},
       {.id = id, .label = "a", .refresh = true}}};
  for (auto [words, request] : table) {
    request.unit = "web/0";
    EXPECT_EQ(json_from(words), parse_json(R"({"password": "old"})"));
    EXPECT_EQ(encode(controller.last_asked(uniter::read_secret)), encode(request));
  }
}

TEST_F(SecretTools, NewContentIsSeenByPeekingAndTrackedByRefreshing) {
  run({"secret-set", uri, "password=new"});
  EXPECT_EQ(run({"secret-get", uri, "password", "--peek"}), "new\n");
  EXPECT_EQ(run({"secret-get", uri, "password"}), "old\n");
  EXPECT_EQ(run({"secret-get", uri, "password", "--refresh"}), "new\n");
  EXPECT_EQ(run({"secret-get", uri, "password"}), "new\n");
}

TEST_F(SecretTools, InfoGetAndIdsDescribeWhatTheUnitManages) {
  for (const Words& words : {Words{"secret-info-get", uri, "--format=json"},
                             Words{"secret-info-get", "--format=json", "--label", "login"}}) {
    const Json details = json_from(words).at(id);
    EXPECT_EQ(details.at("revision"), 2);
    EXPECT_EQ(details.at("label"), "login");
    EXPECT_EQ(details.at("expiry"), "1970-01-02T00:00:00Z");
    EXPECT_EQ(details.at("rotation"), "daily");
  }
  EXPECT_EQ(run({"secret-ids", "--format=json"}), "[\"" + id + "\"]\n");
  lose_the_lead();
  EXPECT_EQ(run({"secret-ids", "--format=json"}), "[]\n");
}

TEST_F(SecretTools, GrantAndRevokeNameARelationAndPerhapsAUnit) {
  const wire::Grant to_all{.reader = "pg", .relation = db};
  const wire::Grant to_one{.reader = "pg/0", .relation = db};
  EXPECT_THAT(change_by({"secret-grant", uri, "--relation", "7"}).granted, ElementsAre(to_all));
  EXPECT_THAT(change_by({"secret-grant", "--relation", "7", "--unit", "pg/0", uri}).granted,
              ElementsAre(to_one));
  EXPECT_THAT(change_by({"secret-revoke", uri, "--relation", "7", "--unit", "pg/0"}).revoked,
              ElementsAre(to_one));
  EXPECT_THAT(change_by({"secret-revoke", "--relation", "7", "--app", "pg", uri}).revoked,
              ElementsAre(to_all));
}

TEST_F(SecretTools, RevokingUndoesAGrantOfTheSameHook) {
  run({"secret-grant", uri, "--relation", "7"});
  run({"secret-revoke", uri, "--relation", "7"});
  EXPECT_TRUE(writes().secrets.at(id).granted.empty());
}

TEST_F(SecretTools, RemoveTakesOneRevisionOrTheWhole) {
  EXPECT_EQ(change_by({"secret-remove", uri, "--revision", "1"}),
            (wire::SecretChange{.id = id, .removed_revisions = {1}}));
  EXPECT_TRUE(change_by({"secret-remove", uri}).is_removed);
  EXPECT_THAT(refusal({"secret-get", uri}), HasSubstr("not found"));
}

TEST_F(SecretTools, OnlyAMissingSecretIsNotFound) {
  EXPECT_THAT(refusal({"secret-set", "secret:abcdefghij0123456789"}), HasSubstr("not found"));
  EXPECT_THAT(refusal({"secret-info-get", "--label", "other"}), HasSubstr("not found"));
  for (const Words& words : {Words{"secret-add"}, Words{"secret-add", "Key=hunter2"},
                             Words{"secret-add", "--label", "login", "key=hunter2"},
                             Words{"secret-add", "--rotate", "often", "key=hunter2"},
                             Words{"secret-add", "--expire", "soon", "key=hunter2"},
                             Words{"secret-get", uri, "absent"}, Words{"secret-get", "hunter2"},
                             Words{"secret-grant", uri, "--relation", "7", "--unit", "web/1"}}) {
    EXPECT_THAT(refusal(words), Not(testing::AnyOf(HasSubstr("not found"), HasSubstr("hunter2"))));
  }
  EXPECT_FALSE(context->commit());
}

TEST_F(SecretTools, AFollowerManagesNoneOfItsApplications) {
  lose_the_lead();
  for (const Words& words : {Words{"secret-add", from_file}, Words{"secret-set", uri, from_file},
                             Words{"secret-grant", uri, "-r", "7"}, Words{"secret-remove", uri}}) {
    EXPECT_THAT(refusal(words), HasSubstr("not the leader")) << words[0];
  }
  EXPECT_FALSE(context->commit());
}

TEST_F(SecretTools, FailAtTheCallThatTheControllerHasNoRoomFor) {
  run({"secret-add", "first=1"});
  run({"secret-add", "second=2"});
  EXPECT_THAT(controller.last_asked(uniter::check_secrets).secrets, testing::SizeIs(2));

  controller.refuse(uniter::check_secrets, Error(ErrorKind::limit, "no room"));
  EXPECT_EQ(refusal({"secret-add", "third=3"}), "no room");
  EXPECT_EQ(refusal({"secret-set", id, "third=3"}), "no room");
  EXPECT_EQ(refusal({"secret-grant", id, "-r", "7"}), "no room");
  EXPECT_THAT(writes().secrets, testing::SizeIs(2));
  run({"secret-remove", id});
}

}  // namespace
}  // namespace drover::agent
