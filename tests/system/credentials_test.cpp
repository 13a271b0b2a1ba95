#include <csignal>

#include "api/client.hpp"
#include "api/websocket.hpp"
#include "async/loop.hpp"
#include "provider/plain/plain_keeper.hpp"
#include "system/support/fixture.hpp"
#include "wire/agent_config.hpp"
#include "wire/agent_facades.hpp"
#include "wire/client_facade.hpp"
#include "wire/controller_facade.hpp"

namespace drover::system {
namespace {

template <typename Method>
wire::Request request(Method method, const typename Method::In& item) {
  return {.facade = method.facade,
          .version = method.version,
          .method = method.name,
          .items = {to_json(item)}};
}

/// Calls on a machine, its unit, that unit's application and one of its relations.
std::vector<wire::Request> reads_of(const std::string& machine, const std::string& application,
                                    int relation) {
  const std::string unit = application + "/0";
  return {request(wire::machiner::life, machine),
          request(wire::deployer::units, machine),
          request(wire::uniter::view, unit),
          request(wire::uniter::read_state, unit),
          request(wire::uniter::goal_state, unit),
          request(wire::uniter::leader_settings, unit),
          request(wire::uniter::leading_term, unit),
          request(wire::uniter::owned_secrets, unit),
          request(wire::deployer::doomed_storage, machine),
          request(wire::uniter::read_bag, {unit, relation, unit}),
          request(wire::machiner::watch, {"machine", machine, 0, machine}),
          request(wire::deployer::watch, {"machine-units", machine, 0, machine}),
          request(wire::uniter::watch, {"unit", unit, 0, unit}),
          request(wire::uniter::watch, {"config", application, 0, unit}),
          request(wire::uniter::watch, {"relation-units", unit, relation, unit})};
}

/// The test holds the credentials of machine 0, which has ring/0 and its peer relation 0.
/// Machines 1 and 2 have db/0 and web/0, in relation 1.
class Credentials : public System {
 protected:
  void SetUp() override {
    System::SetUp();
    write_charm("ring", "peers: {ring: ring}");
    bootstrap();
    for (const char* name : {"ring", "db", "web"}) drover(fmt::format("deploy ./{}", name));
    change("integrate web db");
    agent = decode<wire::AgentConfig>(
        read_file(provider::plain_agent_folder(instance_of("0")) / wire::agent_config_file));
    login = {.model = agent.model_uuid, .machine = agent.machine, .secret = agent.secret};
    // A machine has one connection, so its own agent must not take this one's place.
    kill(agent_of("0"), SIGSTOP);
  }

  /// For each request, made after `login`: "granted", or the error's kind and message.
  Words answers_to(const std::vector<wire::Request>& requests) const {
    async::Loop loop;
    const api::Dialer dial = api::websocket_dialer(agent.controller, agent.ca_certificate);
    api::Client client(loop.run(dial()));
    Words answers;
    const auto ask = [&]() -> Task<void> {
      co_await async::attempt(client.call(wire::login, login));
      for (const wire::Request& one : requests) {
        auto results = co_await async::attempt(client.send(one));
        const auto fault = results.ok() ? results.value().at(0).error
                                        : std::optional(wire::Fault::of(results.error()));
        answers.push_back(fault ? name_of(fault->kind) + ": " + fault->message : "granted");
      }
    };
    loop.run(client.run(ask()));
    return answers;
  }

  wire::AgentConfig agent;
  wire::Login login;
};

const auto all_denied = testing::Each(testing::StartsWith("denied: "));

TEST_F(Credentials, OfAnAgentReadItsOwnEntitiesAndNoOthers) {
  EXPECT_THAT(answers_to(reads_of("0", "ring", 0)), testing::Each("granted"));
  const Words about_real_ones = answers_to(reads_of("1", "db", 1));
  EXPECT_THAT(about_real_ones, all_denied);
  EXPECT_EQ(answers_to(reads_of("9", "absent", 9)), about_real_ones)
      << "a refusal must not tell whether the entity exists";

  std::vector<wire::Request> in_its_own_name{
      request(wire::uniter::read_bag, {"ring/0", 1, "db/0"}),
      request(wire::uniter::read_bag, {"ring/0", 1, "db"}),
      request(wire::uniter::read_bag, {"ring/0", 0, "db/0"})};
  const std::vector<std::pair<std::string, Words>> kinds_by_subject{
      {"1", {"machine", "machine-units", "machine-storage"}},
      {"db", {"application", "application-relations", "application-units", "config"}},
      {"db/0",
       {"unit", "unit-surroundings", "subordinates", "relation-settings", "relation-scope",
        "relation-units"}},
      {"ring/0", {"relation-settings", "relation-scope", "relation-units"}},
      {"", {"machines", "applications", "units", "relations", "min-units", "ports", "cleanups"}}};
  for (const auto& [subject, kinds] : kinds_by_subject) {
    for (const std::string& kind : kinds) {
      in_its_own_name.push_back(request(wire::machiner::watch, {kind, subject, 1, "0"}));
      in_its_own_name.push_back(request(wire::deployer::watch, {kind, subject, 1, "0"}));
      in_its_own_name.push_back(request(wire::uniter::watch, {kind, subject, 1, "ring/0"}));
    }
  }
  EXPECT_THAT(answers_to(in_its_own_name), all_denied);
}

TEST_F(Credentials, OfAnAgentChangeNothingOfOthersAndAreNoUsers) {
  EXPECT_THAT(
      answers_to(
          {request(wire::uniter::set_status, {"db/0", "blocked", "forged"}),
           request(wire::uniter::commit, {.unit = "db/0", .id = "id", .bags = {{1, {{"a", "b"}}}}}),
           request(wire::uniter::leave_scope, {"db/0", 1}),
           request(wire::uniter::ensure_dead, "db/0"), request(wire::uniter::resign, "db/0"),
           request(wire::uniter::exec, {"db/0", "true"}),
           request(wire::uniter::read_charm, {.unit = "db/0"}),
           request(wire::uniter::read_resource, {.unit = "db/0"}),
           request(wire::uniter::read_secret, {.unit = "db/0"}), request(wire::client::secrets, {}),
           request(wire::deployer::remove, "db/0"), request(wire::machiner::ensure_dead, "1"),
           request(wire::client::status, {}),
           request(wire::client::watch, {.kind = "unit", .subject = "db/0"}),
           request(wire::client::exec, {.target = "db/0", .command = {.command = "true"}}),
           request(wire::controller::describe, {})}),
      all_denied);
  EXPECT_EQ(status().workload("db/0"), "active: started");

  // This is no error, as a hook's relation may be gone by its end; but it must write nothing.
  answers_to({request(wire::uniter::commit,
                      {.unit = "ring/0", .id = "id", .bags = {{1, {{"greeting", "forged"}}}}})});
  EXPECT_EQ(exec("web/0", "relation-list -r 1; relation-get -r 1 greeting db/0"),
            "db/0\nhello from db/0");

  const auto none_granted = testing::Each(testing::Ne("granted"));
  login.machine = "1";
  EXPECT_THAT(answers_to(reads_of("1", "db", 1)), none_granted);
  login = {.model = "default", .secret = agent.secret};
  EXPECT_THAT(answers_to({request(wire::client::status, {})}), none_granted);
}

}  // namespace
}  // namespace drover::system
