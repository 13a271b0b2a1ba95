// Users and the audit log, in a store in memory and on virtual time.

#include "controller/access/audit_log.hpp"
#include "controller/access/audited_calls.hpp"
#include "controller/access/users.hpp"
#include "store/sqlite_store.hpp"
#include "support/expect.hpp"
#include "support/seeded_random.hpp"
#include "support/virtual_clock.hpp"

namespace drover::controller {
namespace {

class Accounts : public testing::Test {
 protected:
  void run(const std::function<Task<void>()>& body) { clock.run(loop, body()); }

  Task<std::string> add_user(Users& users, std::string name,
                             std::optional<std::int64_t> valid_ms = std::nullopt) {
    std::string token;
    co_await users.add(std::move(name), [&](User& user) {
      token = give_token(user, valid_ms, clock.now(), random).token;
    });
    co_return token;
  }

  Task<void> note(AuditLog& log, std::string user, int number) const {
    co_await log.add({.time = clock.now(), .user = user, .items = std::to_string(number)});
  }

  static Task<std::vector<std::string>> notes_of(AuditLog& log, std::string user) {
    std::vector<std::string> numbers;
    for (const auto& record : co_await log.read({.user = user}, [](const auto&) { return true; })) {
      numbers.push_back(record.items);
    }
    co_return numbers;
  }

  async::Loop loop;
  test::VirtualClock clock;
  test::SeededRandom random{1};
  std::unique_ptr<store::Store> store = store::open_in_memory();
  Surroundings world{.clock = clock, .random = random, .store = *store, .user_secret = "own"};
};

TEST_F(Accounts, TakeOnlyTheWholeTokenAndKeepOnlyItsHash) {
  run([&]() -> Task<void> {
    Users users(world);
    const std::string token = co_await add_user(users, "ci", 1000);
    EXPECT_EQ((co_await users.authenticate(token)).value().user, "ci");
    for (std::size_t index = 0; index < token.size(); ++index) {
      std::string changed = token;
      changed[index] = changed[index] == 'a' ? 'b' : 'a';
      EXPECT_FALSE(co_await users.authenticate(changed)) << changed;
      EXPECT_FALSE(co_await users.authenticate(token.substr(0, index)));
    }
    for (const char* without_id : {"admin::", "ci::", "admin"}) {
      EXPECT_FALSE(co_await users.authenticate(without_id));
    }
    EXPECT_THAT((co_await store->get("users/ci")).value().value,
                testing::Not(testing::HasSubstr(split(token, ':').back())));
    co_await clock.sleep(1s);
    EXPECT_FALSE(co_await users.authenticate(token));
  });
}

TEST_F(Accounts, AreTheSameOnEveryController) {
  run([&]() -> Task<void> {
    Users here(world);
    Users there(world);
    const std::string token = co_await add_user(here, "ci");
    const Bearer bearer = (co_await there.authenticate(token)).value();

    const auto remove_here = [&]() -> Task<void> {
      co_await here.remove("ci");
      while (there.user_of(bearer) != nullptr) co_await there.changed().wait();
    };
    co_await async::race(there.run(), remove_here());

    co_await add_user(here, "ci");
    EXPECT_FALSE(co_await there.authenticate(token)) << "a new user of that name is another";
    EXPECT_EQ(there.user_of(bearer), nullptr);
  });
}

TEST_F(Accounts, HaveNamesThatStayInTheirKeys) {
  run([&]() -> Task<void> {
    Users users(world);
    for (const char* name : {"", "Ci", "a/b", "a:b", "a b", "1st", "dashboard"}) {
      EXPECT_EQ((co_await test::error_of(add_user(users, name))).kind(), ErrorKind::invalid);
    }
    EXPECT_EQ((co_await test::error_of(add_user(users, "admin"))).kind(),
              ErrorKind::already_exists);
    co_await add_user(users, "build.bot@example.org");
  });
}

TEST_F(Accounts, CannotPushRecordsOutOfTheAuditLog) {
  run([&]() -> Task<void> {
    AuditLog log(world, 3);
    co_await note(log, "quiet", 0);
    for (int number = 0; number < 3; ++number) co_await note(log, "loud", number);
    EXPECT_EQ((co_await test::error_of(note(log, "loud", 3))).kind(), ErrorKind::limit);
    AuditLog after_a_restart(world, 3);
    EXPECT_EQ((co_await test::error_of(note(after_a_restart, "loud", 3))).kind(), ErrorKind::limit);

    co_await clock.sleep(AuditLog::least_time_kept);
    co_await note(log, "loud", 4);
    EXPECT_THAT(co_await notes_of(log, "loud"), testing::ElementsAre("1", "2", "4"));
    EXPECT_THAT(co_await notes_of(log, "quiet"), testing::ElementsAre("0"));
    const store::Listing stored = co_await store->list("audit/quiet/", store::Detail::with_values);
    EXPECT_THAT(stored.entries.at(0).value, testing::Not(testing::HasSubstr("quiet")))
        << "unsealed";

    for (int number = 0; number < 5; ++number) co_await note(log, "admin", number);
    EXPECT_THAT(co_await notes_of(log, "admin"), testing::ElementsAre("2", "3", "4"));
  });
}

TEST(AuditedCalls, AreAllButThoseKnownOnlyToLook) {
  const auto is_kept = [](const char* method, const std::vector<const char*>& items) {
    wire::Request request{.facade = "Client", .version = 1, .method = method};
    for (const char* item : items) request.items.push_back(parse_json(item));
    return is_audited(request);
  };
  EXPECT_FALSE(is_kept("Status", {"{}"}));
  EXPECT_TRUE(is_kept("YetToBeWritten", {"{}"}));
  EXPECT_TRUE(is_kept("ReadSecret", {"{}"}));
  EXPECT_FALSE(is_kept("Upload", {R"({"last": false})"}));
  EXPECT_TRUE(is_kept("Upload", {R"({"last": false})", R"({"last": true})"}));
  const char* const of_a_session = R"({"command": {"kind": "read_session"}})";
  EXPECT_FALSE(is_kept("Exec", {of_a_session}));
  EXPECT_TRUE(is_kept("Exec", {of_a_session, R"({"command": {"command": "id"}})"}));
}

TEST(AuditedCalls, HoldNoSecretValueAndAreBounded) {
  wire::Request request{.facade = "Client", .method = "Any", .items = {parse_json(R"(
      {"name": "web", "config": {"key": "S"}, "content": "S", "data": "S", "vaults": {"S": "S"},
       "command": {"command": "id", "input": "S", "parameters": {"password": "S"}}})")}};
  EXPECT_EQ(
      audit_record_of(request).items,
      R"({"name":"web","config":["key"],"command":{"command":"id","parameters":["password"]}})");

  request.items.assign(10'000, Json(std::string(1000, 'x')));
  EXPECT_THAT(audit_record_of(request).items, testing::AllOf(testing::SizeIs(testing::Lt(2100)),
                                                             testing::EndsWith("(10000 items)")));
}

}  // namespace
}  // namespace drover::controller
