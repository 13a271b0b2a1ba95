// A whole controller on virtual time, with callers who ask too much or tell what is not so.

#include <list>

#include "api/client.hpp"
#include "api/line.hpp"
#include "base/digest.hpp"
#include "charm/archive.hpp"
#include "charm/contents.hpp"
#include "controller/controller.hpp"
#include "store/sqlite_store.hpp"
#include "support/expect.hpp"
#include "support/virtual_clock.hpp"
#include "wire/allowances.hpp"
#include "wire/client_facade.hpp"
#include "wire/controller_facade.hpp"

namespace drover::controller {
namespace {

using testing::HasSubstr;

/// Its instances have no address and run nothing. It keeps what their agents would be given.
class PaperProvider final : public provider::Provider {
 public:
  explicit PaperProvider(wire::AgentConfig& agent) : agent_(agent) {}

  provider::Guard guard() const override { return provider::Guard::none; }
  std::string caveat() const override { return ""; }
  void check_constraints(const wire::Constraints& /*constraints*/) const override {}
  Task<bool> has_ended(std::string /*instance*/) override { co_return false; }
  Task<void> revive(std::string /*instance*/) override { co_return; }
  Task<void> stop_instance(std::string /*instance*/) override { co_return; }
  Task<std::vector<provider::Instance>> instances() override { co_return made_; }
  Task<void> destroy() override { co_return; }

  Task<provider::Instance> start_instance(provider::Tag tag, provider::Demand /*demand*/) override {
    made_.push_back({.id = "paper-" + tag.machine, .tag = tag});
    co_return made_.back();
  }

  Task<void> install_agent(std::string /*instance*/, wire::AgentConfig config) override {
    agent_ = std::move(config);
    co_return;
  }

  Task<void> set_firewall(std::string /*instance*/, provider::Firewall /*firewall*/) override {
    co_return;
  }

 private:
  wire::AgentConfig& agent_;
  std::vector<provider::Instance> made_;
};

/// The model "shop" has web/0 on machine 0, whose agent is the test.
class ControllersLimits : public testing::Test, public api::Listener {
 protected:
  static constexpr std::size_t most_strangers = 20;

  Task<std::unique_ptr<api::Channel>> accept() override {
    while (unaccepted.empty()) co_await dialled.wait();
    api::Line& line = *unaccepted.front();
    unaccepted.pop_front();
    co_return std::make_unique<api::LineEnd>(line, 1);
  }

  api::Client& dial() {
    unaccepted.push_back(&lines.emplace_back());
    dialled.notify();
    api::Client& client = clients.emplace_back(std::make_unique<api::LineEnd>(lines.back(), 0));
    tasks.spawn(client.run(async::forever()));
    return client;
  }

  Task<api::Client*> log_in(wire::Login login) {
    api::Client& client = dial();
    co_await client.call(wire::login, std::move(login));
    co_return &client;
  }

  Task<void> deploy_and_log_in() {
    api::Client* owner = co_await log_in({.secret = "secret"});
    co_await owner->call(wire::controller::add_model, {.name = "shop"});
    user = co_await log_in({.model = "shop", .secret = "secret"});
    const std::string charm = charm::write_zip({{"metadata.yaml", {.data = "name: web"}}});
    co_await user->call(wire::client::upload, {.data = to_base64(charm), .last = true});
    co_await user->call(wire::client::deploy,
                        {.application = "web", .charm_id = sha256(charm), .units = 1});
    co_await clock.sleep(1s);
    agent = co_await log_in({.model = config.model_uuid, .machine = "0", .secret = config.secret});
  }

  void run(const std::function<Task<void>()>& body) {
    const auto run_at_once = [](std::function<void()> work) -> Task<void> { co_return work(); };
    tasks.spawn(run_controller(
        {.clock = clock,
         .random = random,
         .store = *store,
         .provider_name = "paper",
         .open_provider = [&](const auto&) { return std::make_unique<PaperProvider>(config); },
         .user_secret = "secret",
         .secrets_key = "key",
         .log_folder = logs.path(),
         .most_strangers = most_strangers,
         .run_blocking = run_at_once},
        *this, [] {}));
    const auto whole = [&]() -> Task<void> {
      co_await deploy_and_log_in();
      co_await body();
    };
    clock.run(loop, tasks.run(whole()));
  }

  template <typename T>
  static Task<std::string> limit_met_by(Task<T> call) {
    const Error error = co_await test::error_of(std::move(call));
    EXPECT_EQ(error.kind(), ErrorKind::limit);
    co_return error.message();
  }

  Task<wire::ModelStatus> status() const { return user->call(wire::client::status, {}); }

  Task<wire::LogRecord> last_logged() const {
    co_return (co_await user->call(wire::client::read_log, {.last = 1})).records.at(0);
  }

  const std::string flood = "one\ntwo" + std::string(100'000, 'x');
  async::Loop loop;
  test::VirtualClock clock;
  SecureRandom random;
  TemporaryFolder logs;
  std::unique_ptr<store::Store> store = store::open_in_memory();
  wire::AgentConfig config;
  std::list<api::Line> lines;
  std::list<api::Line*> unaccepted;
  async::Signal dialled;
  std::list<api::Client> clients;
  api::Client* user = nullptr;
  api::Client* agent = nullptr;
  async::Worker tasks;
};

TEST_F(ControllersLimits, StrangersMakeWayForLaterOnesAndHaveAMinute) {
  run([&]() -> Task<void> {
    std::vector<api::Client*> idle;
    const auto still_open = [&] { return std::ranges::count(idle, false, &api::Client::is_lost); };
    while (idle.size() < 3 * most_strangers) idle.push_back(&dial());
    co_await clock.sleep(1s);
    EXPECT_EQ(still_open(), most_strangers);
    EXPECT_FALSE(idle.back()->is_lost());
    co_await log_in({.secret = "secret"});

    co_await clock.sleep(60s);
    EXPECT_EQ(still_open(), 0);
    EXPECT_EQ((co_await status()).name, "shop");
  });
}

TEST_F(ControllersLimits, AMachinesNameAndAddressAreTakenOnlyInTheirOwnForm) {
  run([&]() -> Task<void> {
    for (const std::string& wrong :
         std::vector<std::string>{"-v", "a b", "a\nb", "{{a}}", std::string(300, 'a')}) {
      co_await agent->call(wire::machiner::start, {"0", wrong, {wrong, "10.0.0.1/8"}});
      const wire::MachineStatus machine = (co_await status()).machines.at(0);
      EXPECT_EQ(machine.hostname, "");
      EXPECT_EQ(machine.addresses, wire::Addresses{});
    }
    co_await agent->call(wire::machiner::start, {"0", "Web_0.example", {"name", "10.0.0.1"}});
    const wire::MachineStatus machine = (co_await status()).machines.at(0);
    EXPECT_EQ(machine.hostname, "Web_0.example");
    EXPECT_EQ(machine.addresses.private_address, "10.0.0.1");
  });
}

TEST_F(ControllersLimits, LogsHistoryAndActivitiesAreClipped) {
  const auto short_line =
      testing::AllOf(testing::StartsWith("one two"), testing::EndsWith("bytes are left out)"),
                     testing::SizeIs(testing::Lt(600)));
  run([&]() -> Task<void> {
    co_await agent->call(
        wire::machiner::log,
        {"0", {{.time = INT64_MAX, .entity = flood, .source = flood, .message = flood}}});
    const wire::LogRecord record = co_await last_logged();
    EXPECT_EQ(record.entity, "0");
    EXPECT_EQ(record.time, wire::latest_time);
    EXPECT_THAT(record.source, short_line);
    EXPECT_THAT(record.message.size(), testing::AllOf(testing::Gt(32'000), testing::Lt(33'000)));

    co_await agent->call(wire::uniter::watch, {"unit", "web/0", 0, "web/0"});
    co_await agent->call(wire::uniter::set_activity, {.unit = "web/0", .activity = flood});
    EXPECT_THAT((co_await status()).applications.at(0).units.at(0).agent.message, short_line);

    std::vector<wire::TaskRun> tasks_run(5, {.output = flood});
    tasks_run.back() = {.name = "last", .duration_ms = INT64_MIN};
    co_await agent->call(
        wire::uniter::finish_hook,
        {"web/0", flood, flood, INT64_MAX, INT64_MAX, 0, flood, {flood}, tasks_run});
    const wire::HookRun hook = (co_await user->call(wire::client::history, {})).at(0);
    EXPECT_THAT(hook.hook, short_line);
    EXPECT_THAT(hook.remote, short_line);
    EXPECT_EQ(hook.started + hook.duration_ms, 2 * wire::latest_time);
    EXPECT_EQ(hook.output.size(), 4096);
    EXPECT_TRUE(hook.causes.empty());
    EXPECT_EQ(hook.tasks.size(), 3);
    EXPECT_EQ(hook.tasks.back().name, "last");
    EXPECT_EQ(hook.tasks.back().duration_ms, 0);
  });
}

TEST_F(ControllersLimits, WhatWouldBeStoredIsRefusedOrLeftOut) {
  namespace uniter = wire::uniter;
  run([&]() -> Task<void> {
    co_await limit_met_by(agent->call(uniter::set_status, {"web/0", "active", flood}));
    co_await limit_met_by(agent->call(uniter::set_version, {"web/0", flood}));
    co_await limit_met_by(agent->call(uniter::set_failure, {"web/0", {{.hook = flood}}}));
    co_await limit_met_by(agent->call(uniter::set_failure, {"web/0", {{.output = flood}}}));
    co_await limit_met_by(agent->call(uniter::commit, {.unit = "web/0", .id = flood}));

    const std::string id(wire::secret_id_size, 'a');
    const wire::SecretChange secret{
        .id = id, .owner = "web/0", .label = flood, .content = {{{"a", "AAAA"}}}};
    const uniter::Commit writes{.unit = "web/0",
                                .id = "first",
                                .openings = {{{{80, 80}, flood}}},
                                .state = {{{"kept", "yes"}}},
                                .secrets = {{id, secret}}};
    co_await limit_met_by(agent->call(uniter::check_secrets, writes));
    co_await agent->call(uniter::commit, writes);
    EXPECT_THAT((co_await last_logged()).message, HasSubstr("changes to secrets are lost"));
    EXPECT_TRUE((co_await agent->call(uniter::view, "web/0")).openings.empty());
    EXPECT_TRUE((co_await agent->call(uniter::owned_secrets, "web/0")).empty());
    EXPECT_EQ(co_await agent->call(uniter::read_state, "web/0"), writes.state);
  });
}

TEST_F(ControllersLimits, UnusedFieldsDoNotMakeAWatcherAnother) {
  run([&]() -> Task<void> {
    for (int number = 0; std::cmp_less(number, api::most_watchers_alike); ++number) {
      const std::string text = std::to_string(number);
      co_await agent->call(wire::uniter::watch, {"model-config", text, number, "web/0"});
      co_await user->call(wire::client::watch, {"config", "web", number, text});
      co_await user->call(wire::client::watch, {.kind = "events", .subject = text});
    }
    co_await limit_met_by(agent->call(wire::uniter::watch, {"model-config", "", 0, "web/0"}));
    co_await limit_met_by(user->call(wire::client::watch, {"config", "web", 99, ""}));
    co_await limit_met_by(user->call(wire::client::read_log, {.follow = true}));
    co_await limit_met_by(user->call(wire::client::watch, {.kind = "unit", .subject = flood}));
    co_await agent->call(wire::machiner::watch, {"model-config", "0", 0, "0"});
  });
}

TEST_F(ControllersLimits, AnUploadEndsAtTheSizeOfTheLargestArchive) {
  run([&]() -> Task<void> {
    constexpr std::size_t chunks = 32;
    const std::string data = to_base64(std::string(charm::largest_archive / chunks, 'x'));
    for (std::size_t sent = 0; sent < chunks; ++sent) {
      co_await user->call(wire::client::upload, {.data = data});
    }
    EXPECT_THAT(co_await limit_met_by(user->call(wire::client::upload, {.data = "AAAA"})),
                HasSubstr("256 MB"));
    co_await user->call(wire::client::upload, {.data = "AAAA"});
  });
}

}  // namespace
}  // namespace drover::controller
