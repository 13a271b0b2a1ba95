#include "simulation/script/operator.hpp"

#include "base/digest.hpp"

namespace drover::simulation {
namespace {

bool is_refusal(const Error& error) {
  return error.kind() == ErrorKind::refused || error.kind() == ErrorKind::not_found ||
         error.kind() == ErrorKind::already_exists || error.kind() == ErrorKind::limit ||
         error.kind() == ErrorKind::invalid;
}

Task<Json> send_once(agent::Link& link, wire::Request request) {
  const std::shared_ptr<api::Client> connection = co_await link.connection();
  const wire::ItemResult answer = (co_await connection->send(std::move(request))).at(0);
  if (answer.error) throw answer.error->error();
  co_return answer.result;
}

/// Without the fields that are empty, for the story.
std::string outline_of(Json request) {
  if (!request.is_object()) return encode(request);
  JsonObject given;
  for (const auto& [name, value] : request.get_object()) {
    static const std::set<std::string> empty{"null", "false", "\"\"", "[]", "{}"};
    if (!empty.contains(encode(value))) given[name] = value;
  }
  return encode(given);
}

}  // namespace

Operator::Operator(World& world, Auditor& auditor)
    : promises(world.stage, auditor),
      world_(world),
      stage_(world.stage),
      link_(stage_.clock, world.network.dialer_for(the_user),
            {.model = model_name, .secret = user_secret}) {}

Task<std::optional<Json>> Operator::send(std::string kind, wire::Request request, Effect effect) {
  stage_.tell(fmt::format("USER {} {}", kind, outline_of(request.items.at(0))));
  auto answer = co_await async::attempt(send_once(link_, std::move(request)));
  if (answer.ok()) {
    stage_.tell("USER is answered");
    stage_.report.accepted_commands.insert(kind);
    promises.note_acknowledged(effect);
    co_return answer.value();
  }

  const Error& error = answer.error();
  stage_.tell("USER is told: " + error.message());
  const bool is_doubtful =
      error.kind() == ErrorKind::disconnected || error.kind() == ErrorKind::failed;
  stage_.expect(is_doubtful || is_refusal(error), Check::settling, "{} met an error of the kind {}",
                kind, name_of(error.kind()));
  // A deployment takes two steps, of which the second may be refused.
  if (is_doubtful || kind == "deploy") promises.note_doubtful(effect);
  co_return std::nullopt;
}

Task<void> Operator::upload(const charm::Archive& archive) {
  if (co_await link_.call(wire::client::has_charm, archive.id)) co_return;
  co_await async::attempt(
      link_.call(wire::client::upload, {.data = to_base64(archive.bytes), .last = true}));
}

Task<wire::ModelStatus> Operator::look() {
  std::string secret;
  if (const std::string id = world_.charms.user_secret; !id.empty()) {
    auto content = co_await async::attempt(link_.call(wire::client::read_secret, {.id = id}));
    if (content.ok()) secret = from_base64(content.value().at("password"));
  }
  wire::ModelStatus model = co_await link_.call(wire::client::status, {});
  promises.expect_kept(model, secret);
  co_return model;
}

Task<void> Operator::mend() {
  co_await command("resolve", wire::client::resolve, {});
  // This takes up healing, if too many instances ended at once.
  co_await command("resume", wire::client::pause, {"", false});
  const wire::ModelStatus model = co_await look();
  for (const wire::ApplicationStatus& application : model.applications) {
    // This also takes up a rollout that has halted.
    co_await command("resume", wire::client::pause, {application.name, false},
                     {.sets = {{application.name + ": paused", ""}}});
  }
  for (const wire::MachineStatus& machine : model.machines) {
    if (machine.instance.current != "ended") continue;
    co_await command("replace-machine", wire::client::replace_machine,
                     {.name = machine.id, .destroys_storage = true});
  }
}

Task<void> Operator::keep_mending() {
  for (;;) {
    co_await stage_.clock.sleep(30s);
    co_await mend();
  }
}

Task<void> Operator::settle() {
  constexpr Duration patience = 10min;
  wire::client::WaitResult result;
  // Faults have ended, but what they broke may be reported once more before it is tried again.
  for (int round = 0; round < 20; ++round) {
    co_await mend();
    result = co_await link_.call(wire::client::wait, patience.count());
    if (result.verdict != wire::client::Verdict::failed) break;
    co_await stage_.clock.sleep(5s);
  }
  stage_.expect(result.verdict == wire::client::Verdict::settled, Check::settling,
                "the model does not settle: {}", encode(result));
  stage_.tell("the model has settled");
}

}  // namespace drover::simulation
