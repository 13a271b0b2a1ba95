#include "simulation/world/charm.hpp"

#include "base/digest.hpp"
#include "wire/names.hpp"

namespace drover::simulation {
namespace {

constexpr int first_port = 8000;
constexpr int number_of_ports = 3;

std::vector<charm::Archive> two_revisions_of(const std::string& metadata) {
  const TemporaryFolder folder;
  write_file(folder.path() / "metadata.yaml", metadata);
  write_file(folder.path() / "config.yaml", "options: {word: {type: string, default: first}}");
  write_file(folder.path() / "actions.yaml", "stamp: {description: Writes as a hook does.}");
  std::vector<charm::Archive> revisions;
  for (const char* revision : {"1", "2"}) {
    write_file(folder.path() / "revision", revision);
    revisions.push_back(charm::load_archive(folder.path()));
  }
  return revisions;
}

Task<Json> tool(agent::Launch& launch, std::string name, std::vector<std::string> operands = {},
                std::map<std::string, std::string> flags = {}) {
  return launch.tools(
      {.tool = std::move(name), .flags = std::move(flags), .operands = std::move(operands)});
}

std::string text_in(const Json& output) {
  return from_json<std::optional<std::string>>(output).value_or("");
}

}  // namespace

const std::map<std::string, std::vector<charm::Archive>>& archives() {
  static const std::map<std::string, std::vector<charm::Archive>> all{
      {"db", two_revisions_of("{name: db, provides: {db: sql}, peers: {peers: ring},"
                              " storage: {data: {type: filesystem, multiple: {range: 0-2}}}}")},
      {"web", two_revisions_of("{name: web, requires: {db: sql}, provides: {logs: lines}}")},
      {"logs", two_revisions_of("{name: logs, subordinate: true,"
                                " requires: {logs: {interface: lines, scope: container}}}")}};
  return all;
}

Run& Charms::begin_run(const std::string& unit) {
  const int stamp = static_cast<int>(runs_.size()) + 1;
  return runs_[stamp] = {.stamp = stamp, .unit = unit};
}

Task<int> Charms::play(agent::Launch& launch, test::SeenHook hook, Run& run) {
  co_await stage_.clock.sleep(stage_.random.up_to(50ms));
  const auto outcome = co_await async::attempt(act(launch, hook, run));
  if (!outcome.ok()) {
    stage_.tell(fmt::format("#{} fails: {}", run.stamp, outcome.error().message()));
    co_return 1;
  }
  const std::string name = fmt::format("#{}", run.stamp);
  co_await stage_.clock.sleep(
      stage_.random.up_to(stage_.strikes(Fault::slow_hook, name) ? 40s : 20ms));
  co_return stage_.strikes(Fault::failed_hook, name) ? 1 : 0;
}

Task<void> Charms::act(agent::Launch& launch, test::SeenHook hook, Run& run) {
  const std::string& kind = hook.kind;
  if (kind == "config-changed") run.word = text_in(co_await tool(launch, "config-get", {"word"}));
  if (kind == "config-changed" || kind == "secret-changed") co_await read_user_secret(launch);
  if (kind == "changed") co_await listen(launch, hook);
  if (kind == "start") co_await tool(launch, "status-set", {"active"});

  const bool publishes =
      launch.is_action || kind == "config-changed" || kind == "created" || kind == "leader-elected";
  if (publishes || kind == "install" || stage_.random.one_in(8)) co_await stamp_state(launch, run);
  if (publishes) {
    co_await publish(launch, run);
    co_await move_port(launch, run);
  } else if (stage_.random.one_in(4)) {
    co_await leads(launch);
  }

  const std::string stamp = std::to_string(run.stamp);
  if (launch.is_action) co_await tool(launch, "action-set", {"stamp=" + stamp});
  if (kind != "install") co_return;
  co_await launch.tools({.tool = "secret-add",
                         .flags = {{"owner", "unit"}, {"description", stamp}},
                         .settings = {{"password", to_base64(stamp)}}});
}

Task<bool> Charms::leads(agent::Launch& launch) {
  const Duration asked = stage_.clock.elapsed();
  if (co_await tool(launch, "is-leader") == false) co_return false;
  Charm& charm = by_unit[launch.unit];
  charm.sure_to_lead_until = asked + wire::uniter::lease_time;
  charm.is_sure_in_this_hook = true;
  // An answer that was so long on its way promises nothing.
  if (charm.sure_to_lead_until <= stage_.clock.elapsed()) co_return true;

  for (const auto& [unit, other] : by_unit) {
    if (unit == launch.unit || other.sure_to_lead_until <= stage_.clock.elapsed()) continue;
    if (wire::application_of(unit) != wire::application_of(launch.unit)) continue;
    if (other.incarnation != charm.incarnation) continue;
    stage_.expect(!other.is_sure_in_this_hook && !keeps_its_lease(unit), Check::one_leader,
                  "{} is told that it leads, within the lease of {}", launch.unit, unit);
  }
  co_return true;
}

Task<void> Charms::stamp_state(agent::Launch& launch, Run& run) {
  const long long last =
      parse_integer(text_in(co_await tool(launch, "state-get", {"stamp"}))).value_or(0);
  const int durable = by_unit[run.unit].durable_stamp;
  stage_.expect(last >= durable, Check::acknowledged_writes,
                "{} finds the state of #{}, though #{} has succeeded", run.unit, last, durable);
  co_await tool(launch, "state-set", {fmt::format("stamp={}", run.stamp)});
  run.has_written = true;
}

Task<void> Charms::publish(agent::Launch& launch, Run& run) {
  const std::string word = "word=" + run.word.value_or(by_unit[run.unit].word);
  const bool is_leader = co_await leads(launch);
  for (const std::string endpoint : {"db", "peers", "logs"}) {
    const Json ids = co_await tool(launch, "relation-ids", {endpoint});
    for (const auto& id : from_json<std::vector<std::string>>(ids)) {
      co_await tool(launch, "relation-set", {word, fmt::format("stamp={}", run.stamp)},
                    {{"relation", id}});
      run.relations.push_back(std::stoi(split(id, ':').back()));
      if (!is_leader) continue;
      // The lead may have moved since the hook asked for it.
      auto outcome = co_await async::attempt(
          tool(launch, "relation-set", {word}, {{"relation", id}, {"app", "true"}}));
      if (!outcome.failed_with(ErrorKind::denied)) outcome.value();
    }
  }
}

Task<void> Charms::move_port(agent::Launch& launch, Run& run) {
  run.port = first_port + (run.stamp % number_of_ports);
  for (int port = first_port; port < first_port + number_of_ports; ++port) {
    co_await tool(launch, port == run.port ? "open-port" : "close-port", {std::to_string(port)});
  }
}

Task<void> Charms::listen(agent::Launch& launch, test::SeenHook hook) {
  std::map<std::string, std::string> flags;
  if (hook.remote_unit.empty()) flags["app"] = "true";
  const Json word = co_await tool(launch, "relation-get", {"word"}, flags);
  by_unit[launch.unit].heard[{hook.relation, hook.remote_unit}] = text_in(word);
}

Task<void> Charms::read_user_secret(agent::Launch& launch) {
  if (user_secret.empty()) co_return;
  auto content = co_await async::attempt(
      tool(launch, "secret-get", {user_secret, "password"}, {{"refresh", "true"}}));
  if (content.failed_with(ErrorKind::denied)) co_return;
  by_unit[launch.unit].secret = text_in(content.value());
}

}  // namespace drover::simulation
