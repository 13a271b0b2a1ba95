#include "model/model.hpp"

#include "async/loop.hpp"
#include "model/layout.hpp"
#include "model/wanderer.hpp"
#include "store/sqlite_store.hpp"

namespace drover::model {
namespace {

/// Reports each commit as failed.
class FailingStore final : public store::Store {
 public:
  explicit FailingStore(store::Store& real) : real_(real) {}

  Task<std::optional<store::Entry>> get(std::string key) override { return real_.get(key); }
  Task<store::Listing> list(std::string prefix, store::Detail detail) override {
    return real_.list(prefix, detail);
  }
  Task<store::Feed> changes(std::string prefix, store::Revision after) override {
    return real_.changes(prefix, after);
  }
  Task<std::optional<store::Revision>> commit(store::Transaction transaction) override {
    if (applies) co_await real_.commit(transaction);
    throw Error(ErrorKind::failed, "the disk failed");
  }

  bool applies = false;

 private:
  store::Store& real_;
};

class StoredModel : public testing::Test {
 protected:
  StoredModel() {
    loop.run(create_model(*store, {.name = "shop", .uuid = "u"}, {}));
    model = open();
  }

  std::unique_ptr<Model> open() { return loop.run(Model::open(*store, clock, random, "u")); }

  /// Runs the model while all the rules are asked for at once. Gives "ok" or an error's kind.
  Names submit(const std::vector<Model::Rule>& rules) {
    Names outcomes(rules.size());
    const auto ask = [&](std::size_t index) -> Task<void> {
      const auto outcome = co_await async::attempt(model->change(rules[index]));
      outcomes[index] = outcome.ok() ? "ok" : name_of(outcome.error().kind());
    };
    std::vector<Task<void>> requests;
    for (std::size_t index = 0; index < rules.size(); ++index) requests.push_back(ask(index));
    loop.run(async::race(serve(), async::run_all(std::move(requests))));
    return outcomes;
  }

  Task<void> serve() {
    ending = co_await async::attempt(model->run([this](const auto&) { ++batches; }));
    co_await async::forever();
  }

  static std::size_t machines_in(const Model& owner) {
    return owner.state().keys(group::all<Machine>()).size();
  }

  Names stored_keys() {
    Names keys;
    for (const auto& entry : loop.run(store->list("", store::Detail::keys_only)).entries) {
      keys.push_back(entry.key);
    }
    return keys;
  }

  async::Loop loop;
  async::SystemClock clock;
  SecureRandom random;
  TemporaryFolder folder;
  std::unique_ptr<store::Store> store = store::open_sqlite(folder.path() / "store.db");
  std::unique_ptr<Model> model;
  Outcome<Nothing> ending = Nothing{};
  int batches = 0;
};

TEST_F(StoredModel, RulesThatQueueUpShareTransactionsAndSeeEachOthersWrites) {
  EXPECT_EQ(submit(std::vector<Model::Rule>(300, add_one_machine)), Names(300, "ok"));
  EXPECT_GE(batches, 3);
  EXPECT_LE(batches, 10);
  EXPECT_EQ(machines_in(*model), 300);
  EXPECT_EQ(open()->state().next_in(machine_sequence), 300);
}

TEST_F(StoredModel, ARuleThatThrowsOrIsTooLargeWritesNothingAndHarmsNoOther) {
  const auto add_then_refuse = [](Draft& draft) {
    add_machine(draft);
    throw Error(ErrorKind::refused, "no");
  };
  const auto add_too_many = [](Draft& draft) {
    for (std::size_t count = 0; count < store::most_operations; ++count) add_machine(draft);
  };
  const auto add_too_much = [](Draft& draft) {
    draft.write_chunk("blob", 0, std::string(store::most_bytes, 'x'));
  };
  EXPECT_EQ(submit({add_one_machine, add_then_refuse, add_too_many, add_too_much, add_one_machine}),
            (Names{"ok", "refused", "limit", "limit", "ok"}));
  EXPECT_EQ(model->state().keys(group::all<Machine>()), (Keys{"0", "1"}));
  EXPECT_EQ(open()->state().keys(group::all<Machine>()), (Keys{"0", "1"}));
}

TEST_F(StoredModel, ShowsOnlyWhatIsDurable) {
  bool drafted = false;
  const auto look_while_it_is_written = [&]() -> Task<void> {
    while (!drafted) co_await async::yield();
    // The store's thread may have been quick.
    EXPECT_EQ(machines_in(*model), batches);
    co_await async::forever();
  };
  loop.run(
      async::race(async::race(serve(), look_while_it_is_written()),
                  model->change([&](Draft& draft) { drafted = !add_machine(draft).empty(); })));
  EXPECT_EQ(machines_in(*model), 1);
}

TEST_F(StoredModel, ASecondOwnerFencesTheFirstOut) {
  const std::unique_ptr<Model> second = open();
  EXPECT_EQ(submit({add_one_machine}), Names{"disconnected"});
  EXPECT_THAT(ending.error().message(), testing::HasSubstr("another owner"));
  EXPECT_EQ(loop.run(test::error_of(model->change(add_one_machine))).kind(),
            ErrorKind::disconnected);
  EXPECT_EQ(machines_in(*model), 0);
  EXPECT_EQ(machines_in(*open()), 0);
}

TEST_F(StoredModel, GoesOnAfterAFailedCommitOnlyIfNothingWasWritten) {
  FailingStore failing(*store);
  const store::Revision head = loop.run(store->get("model/u/head")).value().revision;
  const auto fail_once = [&] {
    model =
        std::make_unique<Model>(failing, clock, random, loop.run(load_state(*store, "u")), head);
    return submit({add_one_machine});
  };
  EXPECT_EQ(fail_once(), Names{"failed"});
  EXPECT_TRUE(ending.ok());

  failing.applies = true;
  EXPECT_EQ(fail_once(), Names{"disconnected"});
  EXPECT_FALSE(ending.ok());
  EXPECT_EQ(machines_in(*open()), 1);
}

TEST_F(StoredModel, AReloadEqualsMemory) {
  Workbench bench;
  bench.deploy("web", 3);
  Wanderer wanderer(bench, 1);
  for (int step = 0; step < 300; ++step) wanderer.step();

  std::vector<Change> history = bench.take_changes();
  std::vector<Model::Rule> replay;
  for (const Change& change : history) {
    const auto rule_for = []<typename Record>(const Delta<Record>& delta) -> Model::Rule {
      return [delta](Draft& draft) {
        delta.after ? draft.put(*delta.after) : draft.erase<Record>(delta.before->key());
      };
    };
    replay.push_back(std::visit(rule_for, change));
  }
  EXPECT_EQ(submit(replay), Names(replay.size(), "ok"));

  store = nullptr;
  store = store::open_sqlite(folder.path() / "store.db");
  const std::unique_ptr<Model> reloaded = open();
  const auto expect_same = [&]<typename Record>(const Delta<Record>& delta) {
    const Ref<Record> held = model->state().find<Record>(delta.latest().key());
    const Ref<Record> read = reloaded->state().find<Record>(delta.latest().key());
    EXPECT_TRUE(held && read ? *held == *read : held == read) << path_of(delta);
  };
  for (const Change& change : history) std::visit(expect_same, change);
}

TEST_F(StoredModel, OpeningDropsTheChunksOfAnUnfinishedUpload) {
  submit({[](Draft& draft) {
    draft.write_chunk("web", 0, "whole");
    add_charm(draft, sample_charm("web"));
    draft.write_chunk("web2", 0, "half");
  }});
  model = open();
  EXPECT_EQ(loop.run(model->read_chunk("web", 0)), "whole");
  EXPECT_EQ(loop.run(test::error_of(model->read_chunk("web2", 0))).kind(), ErrorKind::not_found);
}

TEST_F(StoredModel, ADamagedRecordIsNamed) {
  loop.run(store->commit({.writes = {{"model/u/machine/7", "{\"life\": 3}"}}}));
  EXPECT_THAT(test::error_of([&] { open(); }).message(), testing::HasSubstr("model/u/machine/7"));
}

TEST_F(StoredModel, ItsNameIsTakenUntilAllOfItIsDeleted) {
  submit(std::vector<Model::Rule>(200, add_one_machine));
  const Error taken =
      loop.run(test::error_of(create_model(*store, {.name = "shop", .uuid = "v"}, {})));
  EXPECT_EQ(taken.kind(), ErrorKind::already_exists);
  loop.run(delete_model(*store, model->state().info()));
  EXPECT_EQ(stored_keys(), Names{});
}

}  // namespace
}  // namespace drover::model
