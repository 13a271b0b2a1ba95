#include "model/rules/storage.hpp"

#include "model/rules/healing.hpp"
#include "model/shop_rules.hpp"

namespace drover::model {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using wire::client::ChangeStorage;

/// files/0 is on machine 3, and holds data/0.
class StorageRules : public ShopRules {
 protected:
  StorageRules() {
    deploy("files", 1);
    bring_up();
  }

  static ChangeStorage adding(const std::string& store, int count) {
    return {.unit = "files/0", .storage = store, .request = wire::StorageRequest{.count = count}};
  }

  void remove_the_unit(bool force, bool destroys_storage) {
    run(destroy_unit, "files/0", force, destroys_storage);
    wind_down();
  }

  Names held_by(const std::string& name) const { return in(group::storage_of(name)); }
};

TEST_F(StorageRules, AUnitGetsTheLeastThatItsCharmNeedsOrWhatWasAskedFor) {
  EXPECT_THAT(held_by("files/0"), ElementsAre("data/0"));
  EXPECT_EQ(state.get<Storage>("data/0").size_mb, 10);

  const wire::StorageRequests requests{{"data", {.size_mb = 50}}, {"scratch", {.count = 2}}};
  update({.application = "files", .storage = requests});
  run(add_units, AddUnits{.application = "files"}, 0);
  EXPECT_THAT(held_by("files/1"), ElementsAre("data/1", "scratch/2", "scratch/3"));
  EXPECT_EQ(state.get<Storage>("data/1").size_mb, 50);
}

TEST_F(StorageRules, ItOutlivesItsUnitKeepsItsMachineAndServesTheNext) {
  remove_the_unit(false, sparing_storage);
  EXPECT_EQ(life<Unit>("files/0"), "removed");
  EXPECT_EQ(life<Storage>("data/0"), "alive");
  EXPECT_EQ(life<Machine>("3"), "alive");

  run(add_units, AddUnits{.application = "files", .storage = {"data/0"}}, 0);
  EXPECT_EQ(unit("files/1").machine, "3");
  EXPECT_THAT(held_by("files/1"), ElementsAre("data/0"));
}

TEST_F(StorageRules, ForceAloneDestroysNone) {
  run(destroy_application, "files", true, sparing_storage);
  wind_down();
  EXPECT_EQ(life<Application>("files"), "removed");
  EXPECT_EQ(life<Storage>("data/0"), "alive");
  EXPECT_EQ(life<Machine>("3"), "alive");
}

TEST_F(StorageRules, WhenAskedItGoesButOnlyOnceItsUnitHasLetGo) {
  run(destroy_unit, "files/0", false, destroying_storage);
  run(remove_doomed_storage, "data/0");
  EXPECT_EQ(life<Storage>("data/0"), "dying");
  wind_down();
  EXPECT_THAT(names<Storage>(), IsEmpty());
  EXPECT_EQ(life<Machine>("3"), "removed");
}

TEST_F(StorageRules, RemovingTheLastOnAnEmptyMachineEndsTheMachine) {
  remove_the_unit(true, sparing_storage);
  run(destroy_storage, "data/0", false);
  wind_down();
  EXPECT_THAT(names<Storage>(), IsEmpty());
  EXPECT_EQ(life<Machine>("3"), "removed");
}

TEST_F(StorageRules, NothingElseDestroysItUnasked) {
  const std::vector<BoundRule> removals{to(destroy_machine, "3", true, sparing_storage),
                                        to(destroy_contents, true, sparing_storage),
                                        to(destroy_model, true, sparing_storage),
                                        to(replace_machine, wire::client::Remove{.name = "3"})};
  for (const BoundRule& removal : removals) {
    expect_refusals({{removal, ErrorKind::refused, "--destroy-storage"}});
  }
}

TEST_F(StorageRules, ASpareIsDetachedByItsUnitAndCanBeAttachedAgain) {
  run(change_storage, adding("scratch", 1));
  run(change_storage, ChangeStorage{.storage = "scratch/1"});
  EXPECT_TRUE(state.get<Storage>("scratch/1").is_detaching);
  run(release_storage, "files/0", "scratch/1");
  EXPECT_THAT(held_by("files/0"), ElementsAre("data/0"));
  run(change_storage, ChangeStorage{.unit = "files/0", .storage = "scratch/1"});
  EXPECT_THAT(held_by("files/0"), ElementsAre("data/0", "scratch/1"));
}

TEST_F(StorageRules, AHookAddsNoMoreThanTheCharmAllows) {
  commit({.unit = "files/0", .new_storage = {{"data", 1}, {"scratch", 3}}});
  EXPECT_THAT(held_by("files/0"), ElementsAre("data/0", "scratch/1", "scratch/2"));
}

TEST_F(StorageRules, WhatAHookAddsAtTheLastMomentDoesNotHoldUpTheModelsEnd) {
  run(destroy_model, false, destroying_storage);
  run(clean_up_step, names<Cleanup>().front());
  commit({.unit = "files/0", .new_storage = {{"scratch", 1}}});
  wind_down();
  EXPECT_EQ(state.info().life, Life::dead);
}

TEST_F(StorageRules, RefuseWhatTheCharmOrTheFolderCannotBear) {
  using enum ErrorKind;
  const AddUnits on_data{.application = "files", .storage = {"data/0"}};
  expect_refusals({
      {to(change_storage, adding("scrach", 1)), invalid, "did you mean 'scratch'?"},
      {to(change_storage, adding("scratch", 3)), refused, "at most 2"},
      {to(change_storage, ChangeStorage{.storage = "data/0"}), refused, "cannot do without"},
      {to(destroy_storage, "data/0", false), refused, "attached to files/0"},
      {to(add_units, on_data, 0), refused, "attached to files/0"},
  });

  remove_the_unit(false, sparing_storage);
  const AddUnits elsewhere{.application = "files", .machines = {"0"}, .storage = {"data/0"}};
  expect_refusals({{to(add_units, elsewhere, 0), refused, "a folder on machine 3"}});
}

}  // namespace
}  // namespace drover::model
