#include "simulation/script/commands.hpp"

#include "base/digest.hpp"

namespace drover::simulation {
namespace {

namespace client = wire::client;

/// Hooks grow with the square of the units, and more of them show nothing new.
constexpr std::size_t enough_units = 3;

/// Each method makes up one kind of command for the model as the user last saw it.
class Whim {
 public:
  Whim(World& world, Operator& user, wire::ModelStatus model, std::string application)
      : world_(world),
        random_(world.stage.random),
        user_(user),
        model_(std::move(model)),
        name_(std::move(application)) {
    const auto found =
        std::ranges::find(model_.applications, name_, &wire::ApplicationStatus::name);
    if (found != model_.applications.end()) application_ = *found;
  }

  Task<void> follow() {
    using Kind = Task<void> (Whim::*)();
    static const std::vector<std::pair<Kind, int>> weighted{{&Whim::configure, 5},
                                                            {&Whim::refresh, 2},
                                                            {&Whim::roll_back, 3},
                                                            {&Whim::expose, 3},
                                                            {&Whim::set_minimum, 1},
                                                            {&Whim::add_unit, 4},
                                                            {&Whim::remove_unit, 2},
                                                            {&Whim::remove_machine, 1},
                                                            {&Whim::remove_application, 1},
                                                            {&Whim::relate, 4},
                                                            {&Whim::unrelate, 2},
                                                            {&Whim::resolve, 2},
                                                            {&Whim::pause, 2},
                                                            {&Whim::change_secret, 3},
                                                            {&Whim::change_storage, 4},
                                                            {&Whim::run_action, 3},
                                                            {&Whim::wait, 3}};
    if (application_.name.empty()) return deploy();
    if (application_.is_paused && random_.one_in(2)) return pause();
    std::vector<Kind> lots;
    for (const auto& [kind, weight] : weighted) lots.insert(lots.end(), weight, kind);
    return (this->*random_.pick(lots))();
  }

  Task<void> deploy() {
    const charm::Archive archive = random_.pick(archives().at(name_));
    client::Deploy request{.application = name_, .charm_id = archive.id};
    if (name_ != "logs") request.units = 1 + up_to(1);
    if (name_ == "db" && random_.one_in(2)) request.storage["data"] = {.count = 1};
    co_await user_.upload(archive);
    co_await user_.command("deploy", client::deploy, request,
                           {.sets = {{"application " + name_, yes}, {fact("charm"), archive.id}},
                            .upsets = {fact("")}});
  }

  Task<void> relate() {
    const std::string other = partner_of_web();
    co_await user_.command("relate", client::add_relation, {"web", other},
                           {.sets = {{"relation " + other, yes}}});
  }

 private:
  int up_to(std::size_t most) { return static_cast<int>(random_.below(most + 1)); }
  std::string fact(const std::string& which) const { return name_ + ": " + which; }
  bool forces() { return !world_.stage.is_gentle && random_.one_in(3); }
  std::string partner_of_web() {
    if (name_ != "web") return name_;
    return random_.one_in(2) ? "db" : "logs";
  }

  /// From few enough that a value comes again, and a command may then change nothing.
  std::string some_word() { return random_.pick(std::array{"ash", "birch", "cedar", "elm"}); }

  std::string some_unit() {
    return application_.units.empty() ? name_ + "/0" : random_.pick(application_.units).name;
  }

  std::string some_machine() {
    return model_.machines.empty() ? "0" : random_.pick(model_.machines).id;
  }

  Task<void> update(std::string kind, client::UpdateApplication request, Facts sets) {
    request.application = name_;
    co_await user_.command(kind, client::update, request, {.sets = sets});
  }

  Task<void> configure() {
    const std::string word = some_word();
    const int batch = random_.one_in(2) ? 0 : 1 + up_to(1);
    return update(batch > 0 ? "configure in batches" : "configure",
                  {.config = {{"word", word}}, .batch_once = batch}, {{fact("word"), word}});
  }

  Task<void> refresh() {
    const charm::Archive archive = random_.pick(archives().at(name_));
    co_await user_.upload(archive);
    co_await update("refresh", {.charm_id = archive.id, .batch = up_to(2)},
                    {{fact("charm"), archive.id}});
  }

  Task<void> roll_back() {
    co_await user_.command("roll back", client::rollback, {name_, random_.one_in(3), up_to(1)},
                           {.upsets = {fact("word"), fact("charm")}});
  }

  Task<void> expose() {
    client::UpdateApplication request{.exposed = !random_.one_in(3)};
    const bool exposes = request.exposed == true;
    if (exposes && random_.one_in(3)) request.exposed_to = {"192.0.2.0/24"};
    return update("expose", request, {{fact("exposed"), exposes ? yes : ""}});
  }

  Task<void> set_minimum() {
    const int least = up_to(2);
    return update("set minimum", {.min_units = least}, {{fact("minimum"), std::to_string(least)}});
  }

  Task<void> add_unit() {
    if (application_.units.size() >= enough_units) co_return co_await remove_unit();
    const auto added = co_await user_.command(
        "add unit", client::add_units,
        {.application = name_, .machines = {random_.one_in(2) ? some_machine() : "new"}});
    for (const std::string& unit : added.value_or(client::Names())) {
      user_.promises.note_acknowledged({.sets = {{"unit " + unit, yes}}});
    }
  }

  Task<void> remove(std::string what, decltype(client::remove_unit) method, client::Remove request,
                    Effect effect) {
    request.destroys_storage = request.destroys_storage || random_.one_in(2);
    co_await user_.command((request.force ? "force out " : "remove ") + what, method, request,
                           effect);
  }

  Task<void> remove_unit() {
    const std::string unit = some_unit();
    return remove("unit", client::remove_unit, {unit, forces()}, {.sets = {{"unit " + unit, ""}}});
  }

  Task<void> remove_machine() {
    const client::Remove request{some_machine(), !world_.stage.is_gentle};
    if (request.force) world_.stage.doomed_machines.insert(request.name);
    return remove("machine", client::remove_machine, request, {});
  }

  Task<void> remove_application() {
    const std::string relations = name_ == "web" ? "relation " : "relation " + name_;
    return remove(
        "application", client::remove_application, {name_, forces()},
        {.sets = {{"application " + name_, ""}}, .upsets = {fact(""), "unit " + name_, relations}});
  }

  Task<void> unrelate() {
    const std::string other = partner_of_web();
    const bool force = forces();
    co_await user_.command(force ? "force out relation" : "remove relation",
                           client::remove_relation, {"web", other, force},
                           {.sets = {{"relation " + other, ""}}});
  }

  Task<void> resolve() { co_await user_.command("resolve", client::resolve, {}); }

  Task<void> pause() {
    const bool pauses = !application_.is_paused;
    co_await user_.command(pauses ? "pause" : "resume", client::pause, {name_, pauses},
                           {.sets = {{fact("paused"), pauses ? yes : ""}}});
  }

  Task<void> change_secret() {
    std::string& id = world_.charms.user_secret;
    const std::string word = some_word();
    wire::SecretChange change{.id = id,
                              .content = wire::Bag{{"password", to_base64(word)}},
                              .granted = {{.reader = name_}}};
    if (!id.empty()) {
      co_await user_.command("update secret", client::change_secret, change,
                             {.sets = {{"secret", word}}});
      co_return;
    }
    change.owner = "";
    change.label = random_.token();
    change.prunes = random_.one_in(2);
    const auto added = co_await user_.command("add secret", client::change_secret, change,
                                              {.sets = {{"secret", word}}});
    id = added.value_or("");
  }

  Task<void> change_storage() {
    const auto db = std::ranges::find(model_.applications, "db", &wire::ApplicationStatus::name);
    const bool has_units = db != model_.applications.end() && !db->units.empty();
    const std::string unit = has_units ? random_.pick(db->units).name : "db/0";
    if (model_.storage.empty() || random_.one_in(4)) {
      co_await user_.command("add storage", client::change_storage,
                             {unit, "data", wire::StorageRequest{.count = 1}});
      co_return;
    }
    const wire::StorageStatus storage = random_.pick(model_.storage);
    if (random_.one_in(3)) {
      co_await user_.command("remove storage", client::remove_storage, {storage.id, forces()},
                             {.sets = {{"storage " + storage.id, ""}}});
    } else if (storage.unit.empty()) {
      co_await user_.command("attach storage", client::change_storage,
                             {.unit = unit, .storage = storage.id});
    } else {
      co_await user_.command("detach storage", client::change_storage, {.storage = storage.id});
    }
  }

  Task<void> run_action() {
    const std::string unit = some_unit();
    const auto result = co_await user_.command(
        "run action", client::exec,
        {unit, {.command = "stamp", .timeout_ms = 5000, .kind = wire::CommandKind::action}});
    if (!result || result->code != 0) co_return;
    int& durable = world_.charms.by_unit[unit].durable_stamp;
    durable = std::max(durable, std::stoi(from_json<std::string>(result->results.at("stamp"))));
  }

  /// If it says "settled", that is checked as it leaves the controller.
  Task<void> wait() { co_await user_.command("wait", client::wait, 8000); }

  World& world_;
  test::SeededRandom& random_;
  Operator& user_;
  wire::ModelStatus model_;
  std::string name_;
  wire::ApplicationStatus application_;  ///< It has no name if it is not deployed.
};

}  // namespace

Task<void> deploy_all(World& world, Operator& user) {
  for (const std::string& name : keys_of(archives())) co_await Whim(world, user, {}, name).deploy();
  for (const char* name : {"db", "logs"}) co_await Whim(world, user, {}, name).relate();
}

Task<void> give_a_command(World& world, Operator& user) {
  const std::string application =
      world.stage.random.pick(std::array{"db", "db", "web", "web", "logs"});
  Whim whim(world, user, co_await user.look(), application);
  co_await whim.follow();
  ++world.stage.report.commands;
}

}  // namespace drover::simulation
