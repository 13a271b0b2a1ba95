#include "model/rules/secrets.hpp"

#include "base/digest.hpp"
#include "model/layout.hpp"
#include "model/rules/allowances.hpp"
#include "model/rules/leadership.hpp"
#include "model/shop_rules.hpp"
#include "wire/allowances.hpp"

namespace drover::model {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using wire::SecretChange;
using wire::uniter::ReadSecret;

/// db owns a secret, and has granted it to web.
class SecretRules : public ShopRules {
 protected:
  SecretRules() {
    change({.owner = "db", .label = "own", .content = password("first"), .granted = {to_web}});
  }

  static wire::Bag password(const std::string& text) { return {{"password", to_base64(text)}}; }

  void change(SecretChange wanted, const std::string& by = "db/0") {
    if (wanted.id.empty()) wanted.id = id;
    commit({.unit = by, .secrets = {{wanted.id, wanted}}});
  }

  std::string change_as_user(const SecretChange& wanted) {
    std::string changed;
    run([&](Draft& draft) { changed = change_user_secret(draft, wanted, secrets_key); });
    return changed;
  }

  /// The password, or the kind of the refusal.
  std::string read(const ReadSecret& request) {
    try {
      wire::Bag content;
      run([&](Draft& draft) { content = read_secret(draft, request, secrets_key); });
      return from_base64(content.at("password"));
    } catch (const Error& error) {
      // Charms take these words to mean that there is no such secret.
      EXPECT_EQ(error.message().ends_with("not found"), error.kind() == ErrorKind::not_found);
      return name_of(error.kind());
    }
  }

  std::string read_by(const std::string& reader) { return read({.unit = reader, .id = id}); }

  Names events_for(const std::string& name) const {
    Names events;
    for (const auto& event : secret_events_for(state, unit(name))) {
      events.push_back(
          trim(fmt::format("{} {} {}", name_of(event.kind), event.revision, event.label)));
    }
    return events;
  }

  const wire::SecretInfo& info() const { return state.get<Secret>(id).info; }

  const std::string id = "0123456789abcdefghij";
  const std::string other_id = "abcdefghij0123456789";
  const wire::Grant to_web{.reader = "web", .relation = web_db};
};

TEST_F(SecretRules, NoStoredRecordHoldsTheContent) {
  change({.content = password("second")});
  EXPECT_EQ(read_by("web/0"), "second");
  std::string stored;
  for (const Change& each : take_changes()) stored += write_for(each).value.value_or("");
  EXPECT_THAT(stored, HasSubstr(id));
  for (const std::string text : {"first", "second", "password"}) {
    EXPECT_THAT(stored, Not(HasSubstr(text)));
    EXPECT_THAT(stored, Not(HasSubstr(to_base64(text))));
  }
  EXPECT_EQ(test::error_of([&] { secret_content(state, id, 0, "another key"); }).kind(),
            ErrorKind::failed);
}

TEST_F(SecretRules, OnlyNewContentMakesARevision) {
  change({.description = "for web", .content = password("first")});
  EXPECT_EQ(info().revision, 1);
  change({.content = password("second")});
  EXPECT_EQ(info().revision, 2);
  EXPECT_EQ(info().description, "for web");
}

TEST_F(SecretRules, AReaderKeepsItsRevisionUntilItRefreshes) {
  read_by("web/0");
  change({.content = password("second")});
  EXPECT_EQ(read({.unit = "web/0", .id = id, .peek = true}), "second");
  EXPECT_EQ(read_by("web/0"), "first");
  EXPECT_EQ(read_by("web/1"), "second");
  EXPECT_EQ(read({.unit = "web/0", .id = id, .refresh = true}), "second");
  EXPECT_EQ(read_by("web/0"), "second");
}

TEST_F(SecretRules, ReadersHearOfANewRevisionAndTheOwnerOfOneThatNobodyTracks) {
  read({.unit = "web/0", .id = id, .label = "mine"});
  change({.content = password("second")});
  EXPECT_THAT(events_for("web/0"), ElementsAre("changed 2 mine"));
  EXPECT_THAT(events_for("web/1"), IsEmpty());
  EXPECT_THAT(events_for("db/0"), IsEmpty());

  read({.unit = "web/0", .id = id, .refresh = true});
  EXPECT_THAT(events_for("web/0"), IsEmpty());
  EXPECT_THAT(events_for("db/0"), ElementsAre("remove 1 own"));
  change({.removed_revisions = {1}});
  EXPECT_THAT(events_for("db/0"), IsEmpty());
}

TEST_F(SecretRules, ALabelIsEachUnitsOwnNameForIt) {
  EXPECT_EQ(read({.unit = "db/0", .label = "own"}), "first");
  EXPECT_EQ(read({.unit = "web/0", .label = "own"}), "not_found");
  read({.unit = "web/0", .id = id, .label = "mine"});
  EXPECT_EQ(read({.unit = "web/0", .label = "mine"}), "first");
  EXPECT_EQ(read({.unit = "web/1", .label = "mine"}), "not_found");
}

TEST_F(SecretRules, AGrantCanBeRevokedOrGivenToOneUnit) {
  EXPECT_EQ(read_by("logs/0"), "denied");
  change({.revoked = {to_web}});
  EXPECT_EQ(read_by("web/0"), "denied");
  change({.granted = {{.reader = "web/1", .relation = web_db}}});
  EXPECT_EQ(read_by("web/0"), "denied");
  EXPECT_EQ(read_by("web/1"), "first");
}

TEST_F(SecretRules, AGrantEndsWithItsRelation) {
  read_by("web/0");
  run(destroy_relation, "web", "db", true);
  clean_up();
  run(add_relation, "web", "db");
  change({.content = password("second")});
  EXPECT_EQ(read_by("web/0"), "denied");
  EXPECT_THAT(events_for("web/0"), IsEmpty());
}

TEST_F(SecretRules, ACharmGrantsOnlyAcrossItsOwnRelations) {
  change({.granted = {{.reader = "logs", .relation = web_logs},
                      {.reader = "logs", .relation = web_db},
                      {.reader = "logs"}}});
  EXPECT_EQ(read_by("logs/0"), "denied");
}

TEST_F(SecretRules, OnlyTheOwnersLeaderChangesIt) {
  run(add_units, AddUnits{.application = "db"}, 0);
  change({.content = password("by a reader")}, "web/0");
  change({.owner = "web", .content = password("by a new owner")}, "web/0");
  change({.content = password("by a follower")}, "db/1");
  EXPECT_EQ(read_by("db/1"), "first");
  expect_refusals({{to(change_user_secret, SecretChange{.id = id, .is_removed = true}, secrets_key),
                    ErrorKind::refused, "belongs to db"}});
}

TEST_F(SecretRules, AUnitsOwnIsHiddenFromItsPeersAndGoesWithIt) {
  change({.id = other_id, .owner = "web/1", .content = password("private")}, "web/1");
  EXPECT_EQ(read({.unit = "web/1", .id = other_id}), "private");
  EXPECT_EQ(read({.unit = "web/0", .id = other_id}), "denied");
  read_by("web/1");

  run(destroy_unit, "web/1", false, sparing_storage);
  wind_down();
  EXPECT_THAT(names<Secret>(), ElementsAre(id));
  EXPECT_THAT(in(group::revisions_of(other_id)), IsEmpty());
  EXPECT_THAT(in(group::readings_by("web/1")), IsEmpty());
}

TEST_F(SecretRules, RotationAndExpiryAreTheLeadersAndRotationComesAgain) {
  const Duration hour = 1h;
  run(add_units, AddUnits{.application = "db"}, 0);
  change({.expires = 5000, .rotation = wire::Rotation::hourly});
  EXPECT_EQ(info().rotates, now + hour.count());
  EXPECT_THAT(events_for("db/0"), ElementsAre("rotate 0 own", "expired 1 own"));
  EXPECT_THAT(events_for("db/1"), IsEmpty());

  run(make_leader, unit("db/1"));
  EXPECT_THAT(events_for("db/0"), IsEmpty());
  now = info().rotates;
  commit({.unit = "db/1", .rotated_secret = id});
  EXPECT_EQ(info().rotates, now + hour.count());
}

TEST_F(SecretRules, RemovingItOrItsLastRevisionLeavesNothing) {
  read_by("web/0");
  change({.id = other_id, .owner = "db", .content = password("other")});
  change({.is_removed = true});
  change({.id = other_id, .removed_revisions = {1}});
  EXPECT_EQ(read_by("web/0"), "not_found");
  clean_up();
  EXPECT_THAT(names<Secret>(), IsEmpty());
  EXPECT_THAT(in(group::revisions_of(id)), IsEmpty());
  EXPECT_THAT(in(group::readers_of(id)), IsEmpty());
}

TEST_F(SecretRules, AUsersIsReadOnceGrantedAndMayPruneItself) {
  const std::string users =
      change_as_user({.owner = "", .prunes = true, .content = password("old")});
  EXPECT_EQ(read({.unit = "web/0", .id = users}), "denied");
  change_as_user({.id = users, .granted = {{.reader = "web"}}});
  EXPECT_EQ(read({.unit = "web/0", .id = users}), "old");

  change_as_user({.id = users, .content = password("new")});
  EXPECT_THAT(in(group::revisions_of(users)), ElementsAre(users + "/1", users + "/2"));
  read({.unit = "web/0", .id = users, .refresh = true});
  EXPECT_THAT(in(group::revisions_of(users)), ElementsAre(users + "/2"));
}

TEST_F(SecretRules, AUsersGrantDoesNotPassToALaterApplicationOfTheSameName) {
  const std::string users =
      change_as_user({.owner = "", .content = password("x"), .granted = {{.reader = "web"}}});
  run(destroy_application, "web", true, sparing_storage);
  clean_up();
  deploy("web", 1);
  EXPECT_EQ(read({.unit = "web/2", .id = users}), "denied");
}

TEST_F(SecretRules, AUsersMistakesAreRefused) {
  const SecretChange named{.owner = "", .label = "token", .content = password("x")};
  const std::string users = change_as_user(named);
  const auto asking = [](const SecretChange& wanted) {
    return to(change_user_secret, wanted, secrets_key);
  };
  expect_refusals({
      {asking(named), ErrorKind::already_exists, "update-secret"},
      {asking({.owner = ""}), ErrorKind::invalid, "at least one value"},
      {asking({.id = other_id}), ErrorKind::not_found, other_id},
      {asking({.id = users, .granted = {{.reader = "wbe"}}}), ErrorKind::not_found, "'web'"},
      {asking({.id = users, .removed_revisions = {2}}), ErrorKind::not_found, "no revision 2"},
  });
}

TEST_F(SecretRules, ARemovedOnesRevisionsDoNotPassToWhoeverTakesItsId) {
  change({.is_removed = true});
  change({.owner = "logs/0"}, "logs/0");
  EXPECT_EQ(read_by("logs/0"), "not_found");
}

TEST_F(SecretRules, AGrantNamesAnApplicationOrAUnitThatExists) {
  change({.granted = {{"web/1", web_db}, {"web/77", web_db}, {"web/ any text", web_db}}});
  EXPECT_EQ(info().grants, (std::set<wire::Grant>{to_web, {"web/1", web_db}}));
}

TEST_F(SecretRules, AnExpiryIsATimeThatCanBeReckonedWith) {
  change({.expires = INT64_MAX});
  EXPECT_EQ(info().expires, wire::latest_time);
  change({.expires = INT64_MIN});
  EXPECT_EQ(info().expires, 1);
}

TEST_F(SecretRules, EachOwnerHasOnlySoMuchRoom) {
  const auto losses_of = [&](SecretChange wanted) {
    if (wanted.id.empty()) wanted.id = id;
    Commit writes{.unit = "db/0", .id = "new", .secrets = {{wanted.id, wanted}}};
    const std::string losses = join(leave_out_excess(state, writes), "");
    EXPECT_EQ(writes.secrets.empty(), !losses.empty());
    return losses;
  };
  const std::string long_label(longest_secret_label + 1, 'x');
  EXPECT_THAT(losses_of({.label = long_label}), HasSubstr("label may have"));
  EXPECT_THAT(losses_of({.description = std::string(20'000, 'x')}), HasSubstr("16 KB"));
  EXPECT_EQ(read({.unit = "web/0", .id = id, .label = long_label}), "limit");

  constexpr std::size_t megabyte = 1024 * 1024;
  for (int number = 2; number <= 33; ++number) {
    EXPECT_EQ(losses_of({.content = password("more")}), "");
    put(SecretRevision{.secret = id, .number = number, .sealed = std::string(megabyte, 'x')});
  }
  EXPECT_THAT(losses_of({.content = password("more")}), HasSubstr("of db may take at most 32 MB"));
  EXPECT_THAT(losses_of({.id = other_id, .owner = "db"}), HasSubstr("32 MB"));
  EXPECT_THAT(losses_of({.granted = {{"web/1", web_db}}}), HasSubstr("32 MB"));
  EXPECT_EQ(losses_of({.id = other_id, .owner = "db/0", .content = password("own")}), "");
  EXPECT_EQ(losses_of({.revoked = {to_web}, .removed_revisions = {2}}), "");
}

}  // namespace
}  // namespace drover::model
