#include "agent/uniter/journal.hpp"

#include "support/expect.hpp"
#include "support/memory_disk.hpp"

namespace drover::agent {
namespace {

using testing::HasSubstr;

const Hook install_hook{.kind = HookKind::install};

TEST(Journal, CountsAHookThatWasRunningAsFailed) {
  test::MemoryDisk disk;
  Journal(disk, "web/0").record({.kind = StepKind::begin, .hook = install_hook});
  for (int restart = 0; restart < 2; ++restart) {
    const wire::HookFailure failure = Journal(disk, "web/0").state().failure().value();
    EXPECT_EQ(failure.hook, "install");
    EXPECT_EQ(failure.attempts, 1);
    EXPECT_THAT(failure.output, HasSubstr("cut short"));
  }
}

TEST(Journal, KeepsAFinishedHooksWritesUntilTheyAreSent) {
  test::MemoryDisk disk;
  const wire::uniter::Commit commit{.unit = "web/0", .id = "c1", .bags = {{3, {{"a", "b\nc"}}}}};
  Journal(disk, "web/0").record({.kind = StepKind::finish, .hook = install_hook, .commit = commit});
  Journal again(disk, "web/0");
  EXPECT_EQ(again.state().unsent, commit);
  again.record({.kind = StepKind::send});
  EXPECT_FALSE(Journal(disk, "web/0").state().unsent);
}

TEST(Journal, PassesOverALastLineCutShortAtAnyByte) {
  test::MemoryDisk disk;
  Journal journal(disk, "web/0");
  journal.record({.kind = StepKind::finish, .hook = install_hook});
  const std::size_t whole = disk.read_journal("web/0").size();
  const Step start{.kind = StepKind::finish, .hook = Hook{.kind = HookKind::start}};
  journal.record(start);
  const std::string text = disk.read_journal("web/0");

  for (std::size_t length = whole; length < text.size(); ++length) {
    disk.replace_journal("web/0", text.substr(0, length));
    Journal reopened(disk, "web/0");
    EXPECT_TRUE(reopened.state().installed && !reopened.state().started) << length;
    reopened.record(start);
    EXPECT_TRUE(Journal(disk, "web/0").state().started) << length;
  }
}

TEST(Journal, StaysSmallHoweverManyHooksRun) {
  test::MemoryDisk disk;
  Journal journal(disk, "web/0");
  for (int time = 0; time < 3000; ++time) {
    journal.record(
        {.kind = StepKind::finish,
         .hook = Hook{.kind = HookKind::config_changed, .config_hash = std::to_string(time)}});
  }
  EXPECT_LT(disk.read_journal("web/0").size(), 70'000);
  EXPECT_EQ(Journal(disk, "web/0").state().config_hash, "2999");
}

TEST(Journal, RefusesANewerFormatAndDamageUntouched) {
  test::MemoryDisk disk;
  for (const auto& [text, complaint] : std::map<std::string, std::string>{
           {"{\"format\":2}\n", "format 2"}, {"{\"format\":1}\n???\n", "line 2"}}) {
    disk.replace_journal("web/0", text);
    EXPECT_THAT(test::error_of([&] { return Journal(disk, "web/0").state(); }).message(),
                HasSubstr(complaint));
    EXPECT_EQ(disk.read_journal("web/0"), text);
  }
}

TEST(Journal, ReadsFormatOneAsItWasReleased) {
  test::MemoryDisk disk;
  disk.replace_journal(
      "web/0",
      R"({"format":1,"state":{"installed":true,"started":true,"config_hash":"h","relations":{"4":)"
      R"({"name":{"id":4,"endpoint":"db","remote_application":"pg","is_peer":false},)"
      R"("members":{"pg/0":3},"changed_owed":""}},"pending":null,"unsent":null}})"
      "\n"
      R"({"kind":"finish","hook":{"kind":"relation_joined","relation":{"id":4},"remote_unit":"pg/1"}})"
      "\n");
  const LocalState state = Journal(disk, "web/0").state();
  EXPECT_TRUE(state.started);
  EXPECT_EQ(state.relations.at(4),
            (LocalRelation{{4, "db", "pg", false}, {{"pg/0", 3}, {"pg/1", 0}}, "pg/1", 0}));
}

}  // namespace
}  // namespace drover::agent
