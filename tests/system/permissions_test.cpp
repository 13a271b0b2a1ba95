// Every method of the API, as every kind of caller.

#include <csignal>

#include "api/client.hpp"
#include "api/websocket.hpp"
#include "async/loop.hpp"
#include "cli/input/pass.hpp"
#include "controller/every_facade.hpp"
#include "provider/plain/plain_keeper.hpp"
#include "store/sqlite_store.hpp"
#include "system/support/fixture.hpp"
#include "system/support/web_client.hpp"
#include "wire/agent_config.hpp"

namespace drover::system {
namespace {

/// Who may call which methods. "idle" is a user with no access. Those "outside" have logged in to
/// no model. A page logs in on the web server, where a "visitor" has not.
const std::vector<std::pair<std::string, std::string>> permission_rules{
    {"stranger visitor page agent idle reader writer owner owner-outside admin admin-outside",
     "Admin.Login"},
    {"page agent idle reader writer owner owner-outside admin admin-outside",
     "Watcher.Next Watcher.Stop"},
    {"agent idle reader writer owner owner-outside admin admin-outside", "Admin.Peers"},

    // These keep, item by item, to the models and tokens that are the caller's.
    {"idle reader writer owner owner-outside admin admin-outside",
     "Controller.Describe Controller.DestroyModel Controller.AwaitRemoval Users.List Users.Grant "
     "Users.Revoke Users.RevokeToken Users.Audit"},
    {"admin admin-outside",
     "Controller.AddModel Controller.Kill Controller.OpenWeb Controller.CloseWeb Backup.Take "
     "Backup.Read Users.Add Users.AddToken Users.Remove"},

    {"page reader writer owner admin",
     "Client.Status Client.Watch Client.Config Client.Why Client.History Client.ReadLog"},
    {"reader writer owner admin",
     "Client.Wait Client.ModelConfig Client.Actions Client.HasCharm Client.CheckConstraints "
     "Client.Secrets Client.SecretRevisions"},
    {"page writer owner admin",
     "Client.AddUnits Client.RemoveUnit Client.UpdateApplication Client.Resolve"},
    {"writer owner admin",
     "Client.RelationsOf Client.ReadSecret Client.Download Client.MachineDetails Client.Exec "
     "Client.Upload Client.Deploy Client.AddMachines Client.AddRelation Client.Rollback "
     "Client.ChangeStorage Client.ChangeSecret Client.SetModelConfig Client.ConstrainModel "
     "Client.Pause Client.ReplaceMachine Client.RemoveRelation Client.RemoveApplication "
     "Client.RemoveMachine Client.RemoveStorage Client.RemoveAll"},
    {"owner admin", "Client.ChangeSshKeys Client.AcceptRewind"},

    {"agent",
     "Machiner.Watch Deployer.Watch Uniter.Watch Deployer.DoomedStorage Deployer.Remove "
     "Deployer.RemoveStorage Deployer.Units "
     "Machiner.EnsureDead Machiner.FinishCommand Machiner.Life Machiner.Log Machiner.Start "
     "Uniter.Commit Uniter.EndTurn Uniter.EnsureDead Uniter.EnterScope Uniter.Exec "
     "Uniter.FinishCommand Uniter.FinishHook Uniter.GoalState Uniter.LeaderSettings "
     "Uniter.LeadingTerm Uniter.LeaveScope Uniter.Outlook Uniter.OwnedSecrets Uniter.ReadBag "
     "Uniter.ReadCharm Uniter.ReadResource Uniter.ReadSecret Uniter.ReadState "
     "Uniter.ReleaseStorage Uniter.Resign Uniter.SetActivity Uniter.SetFailure "
     "Uniter.SetLeaderSettings Uniter.SetStatus Uniter.SetVersion Uniter.Statuses Uniter.TakeTurn "
     "Uniter.CheckSecrets Uniter.View Upgrader.AwaitTurn Upgrader.Fail Upgrader.Read"}};

std::string name_of_call(const wire::Request& call) {
  return call.facade + "." + call.method;
}

/// Asked of the dispatcher itself, so that no method can be missed.
std::vector<wire::Request> a_call_of_each_method() {
  const async::Loop loop;
  async::SystemClock clock;
  SecureRandom random;
  const auto store = store::open_in_memory();
  const controller::Surroundings world{.clock = clock, .random = random, .store = *store};
  controller::Lobby lobby(world);
  controller::Facades facades;
  controller::web::Server web_server(lobby, facades);
  controller::add_every_facade(facades, web_server);
  return facades.every_call();
}

std::set<std::string> methods_ruled_for(const std::string& caller) {
  std::set<std::string> allowed;
  for (const auto& [callers, methods] : permission_rules) {
    if (std::ranges::count(split(callers, ' '), caller) == 0) continue;
    for (const std::string& method : split(methods, ' ')) allowed.insert(method);
  }
  return allowed;
}

TEST(PermissionRules, NameEachMethodOnce) {
  Words ruled;
  for (const auto& rule : permission_rules) {
    for (const std::string& method : split(rule.second, ' ')) ruled.push_back(method);
  }
  Words served;
  for (const wire::Request& call : a_call_of_each_method()) served.push_back(name_of_call(call));
  EXPECT_THAT(served, testing::UnorderedElementsAreArray(ruled));
}

/// Machine 0 has db/0, and machine 1 has web/0.
class Permissions : public System {
 protected:
  void SetUp() override {
    System::SetUp();
    bootstrap();
    drover("deploy ./db");
    change("deploy ./web");
    const auto agent = decode<wire::AgentConfig>(
        read_file(provider::plain_agent_folder(instance_of("0")) / wire::agent_config_file));
    kill(agent_of("0"), SIGSTOP);  // A machine has one connection.
    logins["agent"] = {.model = agent.model_uuid, .machine = "0", .secret = agent.secret};
    logins["admin"] = {.model = "default", .secret = home.access().value().secret};
    logins["admin-outside"] = {.secret = logins["admin"].secret};
    logins["idle"] = {.secret = cli::read_pass(drover("add-user idle")).token};
    for (const auto& [user, level] :
         {std::pair("reader", "read"), std::pair("writer", "write"), std::pair("owner", "admin")}) {
      const cli::Pass pass = cli::read_pass(drover(fmt::format("add-user {}", user)));
      drover(fmt::format("grant {} {} default", user, level));
      logins[user] = {.model = "default", .secret = pass.token};
    }
    logins["owner-outside"] = {.secret = logins["owner"].secret};
  }

  /// The kind of error that each call gets, or "granted". `meanwhile` runs after the login.
  Words verdicts_for(const std::string& caller, const std::vector<wire::Request>& calls,
                     const std::string& meanwhile = "") const {
    async::Loop loop;
    const controller::Access access = home.access().value();
    const api::Dialer dial = api::websocket_dialer(access.address, access.ca_certificate);
    api::Client client(loop.run(dial()));
    Words verdicts;
    const auto ask = [&]() -> Task<void> {
      if (logins.contains(caller)) co_await client.call(wire::login, logins.at(caller));
      if (!meanwhile.empty()) drover(meanwhile);
      for (const wire::Request& call : calls) {
        auto results = co_await async::attempt(client.send(call));
        std::string verdict = results.ok() ? "granted" : name_of(results.error().kind());
        if (results.ok() && !call.items.empty()) {
          verdict = results.value()[0].error ? name_of(results.value()[0].error->kind) : "granted";
        }
        verdicts.push_back(verdict);
      }
    };
    loop.run(client.run(ask()));
    return verdicts;
  }

  std::string verdict_for(const std::string& caller, const std::string& method,
                          const std::string& item) const {
    const Words name = split(method, '.');
    const wire::Request call{
        .facade = name[0], .version = 1, .method = name[1], .items = {parse_json(item)}};
    return verdicts_for(caller, {call}).at(0);
  }

  std::set<std::string> methods_open_to(const std::string& caller) const {
    const Words verdicts = verdicts_for(caller, every_call);
    std::set<std::string> open;
    for (std::size_t index = 0; index < every_call.size(); ++index) {
      if (verdicts[index] != "denied") open.insert(name_of_call(every_call[index]));
    }
    return open;
  }

  std::set<std::string> methods_open_to(WebClient& browser) const {
    std::set<std::string> open;
    for (const wire::Request& call : every_call) {
      if (!browser.reply_to(call).error) open.insert(name_of_call(call));
    }
    return open;
  }

  /// With no items, so that one which is granted does nothing.
  const std::vector<wire::Request> every_call = a_call_of_each_method();
  std::map<std::string, wire::Login> logins;
};

TEST_F(Permissions, OfEachKindOfCallerAreExactlyItsRules) {
  EXPECT_EQ(methods_open_to("stranger"), methods_ruled_for("stranger"));
  for (const std::string& caller : keys_of(logins)) {
    EXPECT_EQ(methods_open_to(caller), methods_ruled_for(caller)) << caller;
  }

  const Json link = parse_json(drover("dashboard --format json"));
  WebClient browser(std::stoi(split(text_at(link, "/url"), ':').at(2)));
  browser.upgrade();
  EXPECT_EQ(methods_open_to(browser), methods_ruled_for("visitor"));
  browser.call(wire::login, {.model = "default", .secret = text_at(link, "/token")});
  EXPECT_EQ(methods_open_to(browser), methods_ruled_for("page"));

  // A connection that was open already is left with nothing, whether or not it is closed yet.
  const Words after_removal = verdicts_for("owner", every_call, "remove-user owner --no-prompt");
  for (std::size_t index = 0; index < every_call.size(); ++index) {
    if (every_call[index].method == "Login") continue;
    EXPECT_THAT(after_removal[index], testing::AnyOf("denied", "disconnected"))
        << name_of_call(every_call[index]);
  }
}

TEST_F(Permissions, HoldForEachItemToo) {
  // Each of an agent's methods takes a name or an object, and is given another's in both forms.
  const Json object = parse_json(R"({"unit": "web/0", "machine": "1", "owner": "web/0",
                                     "kind": "unit", "subject": "web/0", "target": "web/0"})");
  for (wire::Request call : every_call) {
    if (call.facade != "Machiner" && call.facade != "Deployer" && call.facade != "Uniter") continue;
    std::vector<wire::Request> calls;
    for (const Json& item : {object, Json("web/0"), Json("1")}) {
      call.items = {item};
      calls.push_back(call);
    }
    EXPECT_THAT(verdicts_for("agent", calls),
                AllOf(Contains("denied"), testing::Each(testing::AnyOf("denied", "invalid"))))
        << name_of_call(call);
  }

  drover("add-model other --no-switch");
  const std::string in_default = R"({"name": "default", "model": "default", "user": "idle",
                                     "level": "read"})";
  const std::string in_other = R"({"name": "other", "model": "other", "user": "idle",
                                   "level": "read"})";
  for (const char* method :
       {"Controller.DestroyModel", "Users.Grant", "Users.Revoke", "Users.Audit"}) {
    EXPECT_EQ(verdict_for("idle", method, in_default), "not_found") << method;
    EXPECT_EQ(verdict_for("writer", method, in_default), "denied") << method;
    EXPECT_EQ(verdict_for("owner", method, in_other), "not_found") << method;
  }
  EXPECT_EQ(verdict_for("owner", "Users.Grant", in_default), "granted");
  EXPECT_EQ(verdict_for("owner", "Controller.AwaitRemoval", R"("other")"), "granted");
  EXPECT_EQ(verdict_for("owner", "Users.RevokeToken", R"({"user": "reader"})"), "denied");

  const std::string of_a_bag = R"({"kind": "relation-settings", "subject": "db/0"})";
  EXPECT_EQ(verdict_for("reader", "Client.Watch", of_a_bag), "denied");
  EXPECT_EQ(verdict_for("writer", "Client.Watch", of_a_bag), "granted");
}

}  // namespace
}  // namespace drover::system
