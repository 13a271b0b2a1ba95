#include "cli/sample_model.hpp"
#include "cli/status/document.hpp"
#include "cli/status/filter.hpp"
#include "cli/status/lookup.hpp"
#include "cli/status/losses.hpp"
#include "cli/status/text.hpp"
#include "support/expect.hpp"

namespace drover::cli {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

TEST(StatusTables, ShowSubordinatesUnderTheirPrincipals) {
  EXPECT_THAT(status_tables(sample_model(), {.with_relations = true}), EndsWith(R"(
App   Version  Status   Scale  Charm  Rev  Exposed  Rules      Message
db             blocked  1      redis  0    no       protected  needs a disk
logs           active   1      logs   0    no
web            active   1      web    7    yes      min 1      serving

Unit      Workload  Agent  Machine  Public address  Ports          Message
db/0      blocked   idle   0        127.1.0.2                      needs a disk
web/0     active    idle   1        127.1.0.3       53/udp,80/tcp  serving
  logs/0  active    idle            127.1.0.3

Machine  State    Address    Inst id  Message
0        started  127.1.0.2  i-0      running
1        started  127.1.0.3  i-1      running

Integration provider  Requirer  Interface  Type         Message
db:data               web:data  data       regular
web:log               logs:log  log        subordinate
db:ring               db:ring   ring       peer
)"));
}

TEST(StatusTables, SayThatAModelIsEmptyAndGiveItsNotes) {
  EXPECT_THAT(status_tables({.name = "new", .notes = {"No firewall."}}, {}),
              EndsWith("\nModel 'new' is empty.\n\nNote: No firewall.\n"));
}

TEST(StatusTables, MarkWhatIsDying) {
  wire::ModelStatus model = sample_model();
  model.applications[0].units[0].life = wire::Life::dying;
  EXPECT_THAT(status_tables(model, {}), HasSubstr("(dying) needs a disk"));
}

TEST(StatusTables, MarkTheLeaderAndWhatIsPaused) {
  wire::ModelStatus model = sample_model();
  model.applications[0].units[0].is_leader = true;
  model.applications[0].units[0].is_paused = true;
  model.applications[2].batch = 2;
  model.applications[2].is_paused = true;
  EXPECT_THAT(status_tables(model, {}),
              testing::AllOf(HasSubstr("db/0*"), Not(HasSubstr("web/0*")),
                             HasSubstr("(paused) needs a disk"), HasSubstr("batch 2, paused")));
}

TEST(StatusTables, KeepACharmsMessageOnItsLineAndFromTheTerminal) {
  wire::ModelStatus model = sample_model();
  model.applications[0].units[0].workload.message = "one\ntwo\x1b[2J";
  for (const std::string& text : {status_tables(model, {}), settled_summary(model)}) {
    EXPECT_THAT(text, HasSubstr("one two\\x1b[2J"));
    EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  }
}

TEST(SettledSummary, NamesUnitsThatWantSomethingAndEndsWithTheUrls) {
  EXPECT_EQ(settled_summary(sample_model()),
            "Model 'shop' is settled: 3 applications, 3 units on 2 machines.\n"
            "db/0 says 'blocked': needs a disk\n"
            "web/0 is exposed at 127.1.0.3 on 53/udp, 80/tcp\n"
            "http://127.1.0.3:80/\n");
}

TEST(SettledSummary, SaysWhoMayConnect) {
  wire::ModelStatus model = sample_model();
  model.applications[2].exposed_to = {"192.0.2.0/24"};
  EXPECT_THAT(settled_summary(model), testing::HasSubstr("web is exposed only to 192.0.2.0/24\n"));
}

TEST(SettledSummary, GivesNoUrlForWhatIsNotExposed) {
  wire::ModelStatus model = sample_model();
  model.applications[2].exposed = false;
  EXPECT_THAT(settled_summary(model), Not(HasSubstr("http://")));
}

TEST(StatusDocument, OfAnEmptyModelStillHasItsMaps) {
  const Json document = status_document({.name = "new", .provider = "plain"});
  EXPECT_EQ(document.at("machines"), parse_json("{}"));
  EXPECT_EQ(document.at("applications"), parse_json("{}"));
  EXPECT_EQ(document.at("model"), parse_json(R"({
      "name": "new", "type": "iaas", "controller": "drover", "cloud": "plain", "version": "3.6.4",
      "model-status": {"current": "available"}})"));
}

TEST(StatusDocument, NestsSubordinateUnitsInTheirPrincipals) {
  const Json applications = status_document(sample_model()).at("applications");
  EXPECT_EQ(applications.at("web").at("units"), parse_json(R"({"web/0": {
      "workload-status": {"current": "active", "message": "serving",
                          "since": "1970-01-02T00:00:00Z"},
      "juju-status": {"current": "idle"},
      "machine": "1", "open-ports": ["53/udp", "80/tcp"], "public-address": "127.1.0.3",
      "subordinates": {"logs/0": {"workload-status": {"current": "active"},
                                  "juju-status": {"current": "idle"},
                                  "public-address": "127.1.0.3"}}}})"));
  EXPECT_EQ(applications.at("logs"), parse_json(R"({
      "charm": "local:logs-0", "charm-origin": "local", "charm-name": "logs", "charm-rev": 0,
      "exposed": false, "application-status": {"current": "active"}, "subordinate-to": ["web"],
      "relations": {"log": [{"related-application": "web", "interface": "log",
                             "scope": "container"}]}})"));
}

TEST(StatusDocument, NamesTheLeaderAndTheWorkloadsVersion) {
  wire::ModelStatus model = sample_model();
  model.applications[0].version = "7.0";
  model.applications[0].units[0].is_leader = true;
  const Json db = status_document(model).at("applications").at("db");
  EXPECT_EQ(db.at("version"), "7.0");
  EXPECT_EQ(db.at("units").at("db/0").at("leader"), true);
}

TEST(StatusDocument, RelatesAPeerToItself) {
  EXPECT_EQ(status_document(sample_model()).at("applications").at("db").at("relations"),
            parse_json(R"({
      "data": [{"related-application": "web", "interface": "data", "scope": "global"}],
      "ring": [{"related-application": "db", "interface": "ring", "scope": "global"}]})"));
}

TEST(StatusDocument, DescribesAMachine) {
  EXPECT_EQ(status_document(sample_model()).at("machines").at("0"), parse_json(R"({
      "juju-status": {"current": "started"}, "machine-status": {"current": "running"},
      "hostname": "host-0", "dns-name": "127.1.0.2", "ip-addresses": ["127.1.0.2", "10.0.0.2"],
      "instance-id": "i-0"})"));
}

std::vector<std::string> names_picked_by(const std::vector<std::string>& patterns) {
  const wire::ModelStatus model = filter_status(sample_model(), patterns);
  std::vector<std::string> names;
  for (const wire::UnitStatus* unit : all_units(model)) names.push_back(unit->name);
  for (const wire::MachineStatus& machine : model.machines) names.push_back(machine.id);
  return names;
}

TEST(StatusFilter, BringsAlongWhatIsNeededToShowAMatch) {
  EXPECT_THAT(names_picked_by({}), ElementsAre("db/0", "logs/0", "web/0", "0", "1"));
  EXPECT_THAT(names_picked_by({"db"}), ElementsAre("db/0", "0"));
  EXPECT_THAT(names_picked_by({"d*/0"}), ElementsAre("db/0", "0"));
  EXPECT_THAT(names_picked_by({"logs"}), ElementsAre("logs/0", "web/0", "1"));
  EXPECT_THAT(names_picked_by({"1"}), ElementsAre("logs/0", "web/0", "1"));
}

TEST(StatusFilter, RefusesAPatternThatMatchesNothing) {
  const Error error = test::error_of([] { names_picked_by({"db", "lgos"}); });
  EXPECT_EQ(error.message(), "nothing in model 'shop' matches 'lgos'");
  EXPECT_EQ(error.hint(), "did you mean 'logs'?");
}

TEST(StatusLookup, RefusesToTakeAProtectedApplicationsLastUnit) {
  wire::ModelStatus model = sample_model();
  model.applications[0].units.push_back({.name = "db/1", .machine = "1"});
  const auto remove = [&](const std::vector<std::string>& going) {
    check_leaves_a_unit(model, find_unit(model, "db/0"), going);
  };
  EXPECT_NO_THROW(remove({"db/0"}));
  EXPECT_NO_THROW(remove({"0"}));
  EXPECT_THAT(test::error_of([&] { remove({"db/0", "db/1"}); }).message(), HasSubstr("no unit"));
  EXPECT_THAT(test::error_of([&] { remove({"0", "1"}); }).message(), HasSubstr("no unit"));
}

TEST(StatusLookup, SuggestsAnotherApplicationButNeverAnotherNumber) {
  const wire::ModelStatus model = sample_model();
  EXPECT_EQ(test::error_of([&] { find_unit(model, "wbe/0"); }).hint(), "did you mean 'web'?");
  EXPECT_EQ(test::error_of([&] { find_unit(model, "web/9"); }).hint(), "see `drover status`");
}

TEST(StatusLookup, RefusesToEmptyAModelWithSomethingProtected) {
  wire::ModelStatus model = sample_model();
  EXPECT_THAT(test::error_of([&] { contents_to_lose(model); }).hint(),
              HasSubstr("drover unprotect db"));
  model.applications[0].is_protected = false;
  EXPECT_THAT(contents_to_lose(model),
              ElementsAre("application db, with 1 unit", "application logs, with 1 unit",
                          "application web, with 1 unit", "2 machines of model shop"));
}

}  // namespace
}  // namespace drover::cli
