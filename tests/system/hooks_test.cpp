#include "base/text.hpp"
#include "charm/archive.hpp"
#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

class Hooks : public System {
 protected:
  void relate_web_and_db() const {
    drover(
        up("applications: {db: {charm: ./db, num_units: 1}, web: {charm: ./web, num_units: 1}}\n"
           "relations: [[web, db]]"));
  }
};

TEST_F(Hooks, ComeFromAPackedCharmsHooksFolderWithACopyForEachUnit) {
  fs::create_directories(folder / "old/hooks");
  write_file(folder / "old/metadata.yaml", "name: old");
  write_file(folder / "old/hooks/install", "#!/bin/sh\necho $JUJU_UNIT_NAME >>installed\n");
  write_file(folder / "old.charm", charm::load_archive(folder / "old").bytes);
  remove_tree(folder / "old");

  bootstrap();
  change("deploy ./old.charm packed");
  fs::remove(folder / "old.charm");
  change("add-unit packed --to 0");
  EXPECT_EQ(exec("packed/0", "cat installed"), "packed/0");
  EXPECT_EQ(exec("packed/1", "cat installed"), "packed/1");
}

TEST_F(Hooks, OfALargeCharmGetAllOfIt) {
  std::string payload;
  for (int i = 0; payload.size() < 4'000'000; ++i) payload += std::to_string(i) + "\n";
  write_file(folder / "db/payload", payload);
  bootstrap();
  change("deploy ./db");
  EXPECT_EQ(exec("db/0", "cmp payload $(cat stage)/db/payload && echo same"), "same");
}

TEST_F(Hooks, HaveJujusEnvironment) {
  cue("web", "db-relation-joined", "env >environment");
  relate_web_and_db();
  const std::string charm = exec("web/0", "pwd");
  EXPECT_THAT(
      split(exec("web/0", "cat environment"), '\n'),
      testing::IsSupersetOf(Words{
          "JUJU_UNIT_NAME=web/0", "JUJU_MODEL_NAME=default", "JUJU_MODEL_UUID=" + model_uuid(),
          "JUJU_HOOK_NAME=db-relation-joined", "JUJU_DISPATCH_PATH=hooks/db-relation-joined",
          "JUJU_RELATION=db", "JUJU_RELATION_ID=db:0", "JUJU_REMOTE_APP=db",
          "JUJU_REMOTE_UNIT=db/0", "JUJU_MACHINE_ID=" + status().of_unit("web/0", "machine"),
          "JUJU_CHARM_DIR=" + charm, "CHARM_DIR=" + charm, "LANG=C.UTF-8"}));
}

TEST_F(Hooks, RunOneAtATimeOnAMachine) {
  for (const char* hook : {"install", "config-changed", "start"}) {
    cue("db", hook,
        R"(mkdir "$stage/busy" || touch "$stage/clash"; config-get; rm -rf "$stage/busy")");
  }
  bootstrap();
  drover("add-machine");
  change("deploy ./db -n 4 --to 0,0,0,0");
  EXPECT_THAT(journal("db/3"),
              ElementsAre("install", "leader-settings-changed", "config-changed", "start"));
  EXPECT_FALSE(fs::exists(folder / "clash"));
}

TEST_F(Hooks, SeeConfigChangesMergedAndNeverInTheMiddle) {
  bootstrap();
  change("deploy ./web --config title=First");
  const Gate gate(folder / "gate");
  cue("web", "config-changed",
      "config-get title >>titles; " + gate.script() + "; config-get title >>titles");
  drover("config web title=Second");
  gate.await_arrival();
  drover("config web title=Third");
  drover("config web title=Fourth");
  gate.open();
  gate.open();
  change("config web title=Fourth");
  EXPECT_EQ(exec("web/0", "echo $(cat titles)"), "Second Second Fourth Fourth");
}

TEST_F(Hooks, RelatePeersByThemselves) {
  write_charm("ring", "peers: {ring: ring}");
  bootstrap();
  change("deploy ./ring -n 3");
  EXPECT_EQ(exec("ring/1", "echo $(relation-list -r $(relation-ids ring))"), "ring/0 ring/2");
  EXPECT_THAT(heard("ring/1"), AllOf(Contains("hello from ring/2"), Contains("hello from ring/0"),
                                     Not(Contains("hello from ring/1"))));
  EXPECT_THAT(faults_in_order("ring/1"), IsEmpty());
}

TEST_F(Hooks, ReadAndWriteRelationsWithTheTools) {
  relate_web_and_db();
  EXPECT_EQ(exec("web/0", "relation-ids db --format=json; relation-list -r 0 --format=json"),
            "[\"db:0\"]\n[\"db/0\"]");
  EXPECT_EQ(exec("web/0", "relation-get -r db:0 private-address db/0"),
            exec("db/0", "unit-get private-address"));

  const std::size_t hooks = journal("web/0").size();
  exec("db/0", R"sh(echo '{text: "a\n$(b) é"}' | relation-set -r 0 --file - greeting=)sh");
  drover("wait");
  EXPECT_EQ(journal("web/0").size(), hooks + 1);
  const Json bag = parse_json(exec("web/0", "relation-get -r 0 --format json - db/0"));
  EXPECT_EQ(text_at(bag, "/text"), "a\n$(b) é");
  EXPECT_FALSE(bag.as_object().contains("greeting"));

  exec("db/0", "relation-set -r 0 text=\"$(relation-get -r 0 text db/0)\"");
  drover("wait");
  EXPECT_EQ(journal("web/0").size(), hooks + 1) << "a write that changes nothing runs no hook";
}

TEST_F(Hooks, UseTheToolsForConfigStatusPortsAndAddresses) {
  bootstrap();
  change("deploy ./web");
  EXPECT_EQ(parse_json(exec("web/0", "config-get --all --format=json")),
            parse_json(R"({"debug":null,"port":80,"title":"Shop"})"));

  EXPECT_EQ(exec("web/0", "status-set blocked 'needs a db'; status-get"), "blocked");
  EXPECT_EQ(status().workload("web/0"), "blocked: needs a db");

  exec("web/0", "open-port 80; open-port 90-99/udp; open-port 443/tcp");
  EXPECT_EQ(exec("web/0", "close-port 443; opened-ports"), "80/tcp\n90-99/udp");
  EXPECT_EQ(status().of_unit("web/0", "open-ports"), R"(["80/tcp","90-99/udp"])");

  const std::string address = status().of_unit("web/0", "public-address");
  EXPECT_THAT(address, testing::StartsWith("127."));
  EXPECT_EQ(exec("web/0", "unit-get public-address"), address);
  EXPECT_EQ(exec("web/0", "network-get db --ingress-address"), address);
}

TEST_F(Hooks, IncludeUpdateStatusAtTheModelsInterval) {
  bootstrap();
  change("deploy ./db");
  const Gate gate = hold("db/0", "update-status");
  drover("model-config update-status-hook-interval=1s");
  gate.await_arrival();
  EXPECT_EQ(status().of_unit("db/0", "juju-status/message"), "running update-status hook");
  gate.open();
}

TEST_F(Hooks, ThatFloodOrLeaveADaemonOnTheirOutputHangNothing) {
  cue("db", "install", "seq 300000; head -c 3000000 /dev/zero | tr '\\0' x; echo; echo the end");
  cue("db", "start", "sleep 1000 &");
  bootstrap();
  change("deploy ./db");
  const std::string output = text_at(parse_json(drover("history --format json")), "/0/output");
  EXPECT_THAT(output, AllOf(testing::EndsWith("the end\n"), testing::SizeIs(testing::Le(2048))));
  EXPECT_THAT(drover("debug-log --limit 20"), HasSubstr("bytes are left out"));
}

TEST_F(Hooks, AreRefusedRelationDataPastItsLimit) {
  relate_web_and_db();
  const std::string write =
      "exec --unit db/0 -- 'printf \"big: %0{}d\" 1 | relation-set -r 0 --file -'";
  EXPECT_THAT(refusal(fmt::format(fmt::runtime(write), 1'100'000)), HasSubstr("at most 1024 KB"));
  change(fmt::format(fmt::runtime(write), 1'000'000));
  EXPECT_EQ(exec("web/0", "relation-get -r 0 big db/0 | wc -c"), "1000001");
}

TEST_F(Hooks, AreToldWhatIsWrongWithACall) {
  relate_web_and_db();
  const std::vector<std::pair<std::string, std::string>> calls{
      {"status-set actve", "active"},    {"open-port 70000", "70000"},
      {"relation-list -r 7", "7"},       {"relation-set -r 0 novalue", "novalue"},
      {"config-get --colour", "colour"}, {"action-get", "only in an action"}};
  for (const auto& [call, words] : calls) {
    const Ended ended = attempt("exec --unit web/0 -- " + shell_quote(call));
    EXPECT_NE(ended.status, 0) << call;
    EXPECT_THAT(ended.error, HasSubstr(words)) << call;
  }
}

}  // namespace
}  // namespace drover::system
