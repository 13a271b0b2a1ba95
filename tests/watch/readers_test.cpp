// For any sequence of changes, reads and restarts, a reader that applies its events knows the
// true state after each read.

#include "model/wanderer.hpp"
#include "watch/requests.hpp"

namespace drover::watch {
namespace {

using model::State;
using model::Workbench;
namespace group = model::group;

using Truth = std::function<JsonObject(const State&)>;
using Apply = void (*)(JsonObject& known, const Json& event, const JsonObject& truth);

struct Reading {
  wire::WatchRequest request;
  Truth truth;
  Apply apply;
};

void PrintTo(const Reading& reading, std::ostream* out) {
  *out << reading.request.kind;
}

// What readers do with an event.

void reread_all(JsonObject& known, const Json& /*event*/, const JsonObject& truth) {
  known = truth;
}

void reread_named(JsonObject& known, const Json& event, const JsonObject& truth) {
  for (const std::string& id : from_json<model::Names>(event)) {
    known.erase(id);
    if (truth.contains(id)) known[id] = truth.at(id);
  }
}

void take_whole(JsonObject& known, const Json& event, const JsonObject& /*truth*/) {
  EXPECT_NE(known, event.as_object());
  known = event.as_object();
}

void follow_scope(JsonObject& known, const Json& event, const JsonObject& /*truth*/) {
  for (const std::string& unit : from_json<model::Names>(event.at("left"))) {
    EXPECT_EQ(known.erase(unit), 1) << unit;
  }
  for (const std::string& unit : from_json<model::Names>(event.at("entered"))) {
    EXPECT_TRUE(known.emplace(unit, true).second) << unit;
  }
}

void follow_versions(JsonObject& known, const Json& event, const JsonObject& /*truth*/) {
  const auto change = from_json<wire::RelationUnitsChange>(event);
  for (const std::string& unit : change.departed) EXPECT_EQ(known.erase(unit), 1) << unit;
  for (const auto& [unit, version] : change.changed) {
    EXPECT_NE(known[unit], Json(version)) << unit;
    known[unit] = version;
  }
}

// What they must know.

template <typename Record>
Truth whole_record(const std::string& key) {
  return [key](const State& state) {
    const auto record = state.find<Record>(key);
    return record ? to_json(*record).as_object() : JsonObject{};
  };
}

enum class Dead { count, are_forgotten };

template <typename Record>
Truth lives(const std::string& name, Dead dead) {
  return [name, dead](const State& state) {
    JsonObject all;
    for (const auto& record : state.records<Record>(name)) {
      if (record->life == wire::Life::dead && dead == Dead::are_forgotten) continue;
      all[record->key()] = name_of(record->life);
    }
    return all;
  };
}

Truth seen_by_web_0(int relation, const std::string& application, bool with_versions) {
  return [=](const State& state) {
    JsonObject others;
    for (const auto& member : state.records<model::Member>(group::members_of(relation))) {
      if (member->unit == "web/0" || !member->unit.starts_with(application)) continue;
      if (!member->container.empty() && member->container != "web/0") continue;
      others[member->unit] = with_versions ? Json(member->version) : Json(true);
    }
    return others;
  };
}

/// Settings that are gone, or not valid, are shown as empty: the reader keeps the last.
JsonObject web_config(const State& state) {
  const auto config = state.find<model::Config>("web");
  if (!config) return {};
  return config->values.empty() ? JsonObject{{"port", 80}} : config->values;
}

JsonObject web_0_settings(const State& state) {
  const auto member = state.find<model::Member>(model::Member::key_of(Workbench::web_db, "web/0"));
  return member ? to_json(member->settings).as_object() : JsonObject{};
}

JsonObject valid_model_config(const State& state) {
  JsonObject config = model::effective_config(state.get<model::ModelConfig>(model::only)).value();
  EXPECT_NE(config.at("num-provision-workers"), 0);
  return config;
}

JsonObject exposed_ports(const State& state) {
  JsonObject by_machine;
  for (const auto& machine : state.records<model::Machine>()) {
    if (machine->instance.empty()) continue;
    wire::uniter::Openings open;
    for (const auto& unit : state.records<model::Unit>(group::units_on(machine->id))) {
      if (!state.get<model::Application>(unit->application).exposed) continue;
      open.insert(unit->openings.begin(), unit->openings.end());
    }
    by_machine[machine->id] = to_json(open);
  }
  return by_machine;
}

std::vector<Reading> readings() {
  using model::Application;
  using model::Machine;
  using model::Relation;
  using model::Unit;
  const int peers = Workbench::web_peers;
  const int db = Workbench::web_db;
  const int logs = Workbench::web_logs;
  const Dead once = Dead::are_forgotten;
  return {
      {asking("machine", "3"), whole_record<Machine>("3"), reread_all},
      {asking("unit", "web/0"), whole_record<Unit>("web/0"), reread_all},
      {asking("application", "db"), whole_record<Application>("db"), reread_all},
      {asking("machines"), lives<Machine>("machine", once), reread_named},
      {asking("applications"), lives<Application>("application", once), reread_named},
      {asking("units"), lives<Unit>("unit", once), reread_named},
      {asking("relations"), lives<Relation>("relation", once), reread_named},
      {asking("application-relations", "db"), lives<Relation>(group::relations_of("db"), once),
       reread_named},
      {asking("application-units", "web"), lives<Unit>(group::units_of("web"), Dead::count),
       reread_named},
      {asking("machine-units", "0"), lives<Unit>(group::units_on("0"), Dead::count), reread_named},
      {asking("subordinates", "web/0"), lives<Unit>(group::subordinates_of("web/0"), Dead::count),
       reread_named},
      {asking("config", "web"), web_config, take_whole},
      {asking("relation-settings", "web/0", db), web_0_settings, take_whole},
      {asking("model-config"), valid_model_config, take_whole},
      {asking("relation-scope", "web/0", peers), seen_by_web_0(peers, "web", false), follow_scope},
      {asking("relation-scope", "web/0", logs), seen_by_web_0(logs, "logs", false), follow_scope},
      {asking("relation-units", "web/0", peers), seen_by_web_0(peers, "web", true),
       follow_versions},
      {asking("relation-units", "web/0", db), seen_by_web_0(db, "db", true), follow_versions},
      {asking("ports"), exposed_ports, reread_named},
  };
}

/// One watcher on a shop that changes at random, and that restarts now and then.
class History {
 public:
  History(wire::WatchRequest request, unsigned seed)
      : wanderer(bench, seed), request_(std::move(request)) {
    bench.build_shop();
    restart();
  }

  /// Goes on to the next read. Returns whether the watcher is a new one.
  bool advance() {
    do {
      for (int rules = wanderer.roll(3); rules >= 0; --rules) wanderer.step();
      hub_->publish(bench.take_changes());
    } while (wanderer.one_in(2));
    if (wanderer.one_in(10) && can_restart()) restart();
    return std::exchange(is_new_, false);
  }

  std::optional<Json> read() {
    return watcher_->has_event() ? std::optional(watcher_->take_json()) : std::nullopt;
  }

  Workbench bench;
  model::Wanderer wanderer;

 private:
  bool can_restart() const {
    if (!request_.kind.starts_with("relation-")) return true;
    return bench.state.find<model::Unit>(request_.subject) &&
           bench.state.find<model::Relation>(std::to_string(request_.relation));
  }

  void restart() {
    hub_.emplace(bench.state);
    watcher_ = open_named(*hub_, request_, "");
    is_new_ = true;
  }

  wire::WatchRequest request_;
  std::optional<Hub> hub_;
  std::unique_ptr<Subscriber> watcher_;
  bool is_new_ = true;
};

constexpr unsigned histories = 8;
constexpr int reads_in_a_history = 40;

class AnyHistory : public testing::TestWithParam<Reading> {};

TEST_P(AnyHistory, LeavesTheReaderWithTheTrueState) {
  const auto& [request, truth_of, apply] = GetParam();
  const bool is_settings = apply == take_whole;
  int later_events = 0;
  for (unsigned seed = 0; seed < histories; ++seed) {
    History history(request, seed);
    JsonObject known;
    for (int read = 0; read < reads_in_a_history; ++read) {
      SCOPED_TRACE(fmt::format("seed {}, read {}", seed, read));
      const bool is_first = history.advance();
      const std::optional<Json> event = history.read();
      const JsonObject truth = truth_of(history.bench.state);
      if (is_first) known = {};
      ASSERT_TRUE(event || !is_first || is_settings);
      if (event) apply(known, *event, truth);
      if (event && !is_first) ++later_events;
      if (!is_settings || !truth.empty()) ASSERT_EQ(known, truth);
      ASSERT_FALSE(history.read());
    }
  }
  EXPECT_GT(later_events, 0);
}

INSTANTIATE_TEST_SUITE_P(EachKind, AnyHistory, testing::ValuesIn(readings()));

TEST(AnyHistoryOfWork, NamesEveryApplicationThatFellShort) {
  int shortfalls = 0;
  for (unsigned seed = 0; seed < 2 * histories; ++seed) {
    History history(asking("min-units"), seed);
    std::map<std::string, std::ptrdiff_t> known_lack;
    for (int read = 0; read < reads_in_a_history; ++read) {
      if (history.advance()) known_lack.clear();
      const auto named = from_json<model::Keys>(history.read().value_or(JsonArray{}));
      for (const auto& application : history.bench.state.records<model::Application>()) {
        const std::string& name = application->name;
        const auto lack =
            application->min_units - std::ssize(history.bench.in(group::living_units_of(name)));
        if (lack <= std::exchange(known_lack[name], lack) || lack <= 0) continue;
        ASSERT_TRUE(named.contains(name)) << "seed " << seed << ", read " << read;
        ++shortfalls;
      }
    }
  }
  EXPECT_GT(shortfalls, 0);
}

TEST(AnyHistoryOfWork, LeavesNoCleanupUnannounced) {
  int steps = 0;
  for (unsigned seed = 0; seed < histories; ++seed) {
    History history(asking("cleanups"), seed);
    for (int read = 0; read < reads_in_a_history; ++read) {
      history.advance();
      if (history.read()) steps += history.bench.clean_up();
      ASSERT_EQ(history.bench.names<model::Cleanup>(), model::Names{}) << "seed " << seed;
    }
  }
  EXPECT_GT(steps, 0);
}

}  // namespace
}  // namespace drover::watch
