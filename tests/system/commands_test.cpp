#include <csignal>

#include "system/support/fixture.hpp"

namespace drover::system {
namespace {

using Commands = System;

TEST_F(Commands, BootstrapStartsTheSameControllerAgain) {
  EXPECT_THAT(refusal("status"), HasSubstr("drover bootstrap"));
  bootstrap();
  const pid_t first = controller_pid();
  const std::string model = model_uuid();
  EXPECT_THAT(home.access().value().address, testing::StartsWith("127.0.0.1:"));
  EXPECT_THAT(drover("bootstrap"), HasSubstr("running already"));
  EXPECT_EQ(controller_pid(), first);

  end_process(first, SIGTERM);
  drover("bootstrap");
  EXPECT_EQ(model_uuid(), model);
}

TEST_F(Commands, ControllerServesInTheForeground) {
  Program controller = begin("controller --provider plain");
  controller.await_words("The controller is ready");
  change("deploy ./db");
  const Descriptor agent = watch_process(agent_of("0"));
  controller.send_signal(SIGINT);
  EXPECT_EQ(controller.finish().status, 0);
  EXPECT_FALSE(has_ended(agent));
}

TEST_F(Commands, RefuseSettingsThatTheProviderCannotHonour) {
  EXPECT_THAT(refusal("bootstrap --provider ec2 --provider-option regoin=eu-west-1"),
              HasSubstr("did you mean 'region'?"));
  EXPECT_THAT(refusal("bootstrap --provider plain --provider-option region"),
              HasSubstr("KEY=VALUE"));
  bootstrap();
  EXPECT_THAT(refusal("model-config firewall=nftables"), HasSubstr("pool and lxd"));
  EXPECT_THAT(refusal("add-model other --config firewall=nftables"), HasSubstr("pool and lxd"));
  EXPECT_THAT(refusal("model-config firewall=on"), HasSubstr("'default' or 'nftables'"));
}

TEST_F(Commands, EachExposeReplacesTheNetworksOfTheLast) {
  bootstrap();
  change("deploy ./web");
  const auto shown = [&] { return drover("status --format json"); };
  change("expose web --to-cidrs 192.0.2.0/24,2001:DB8::1");
  EXPECT_THAT(refusal("expose web --to-cidrs 10.1.2.3/8"), HasSubstr("10.0.0.0/8 or 10.1.2.3/32"));
  EXPECT_EQ(text_at(parse_json(shown()), "/applications/web/exposed-endpoints//expose-to-cidrs/1"),
            "2001:db8::1/128");
  change("expose web");
  EXPECT_THAT(shown(), testing::Not(HasSubstr("exposed-endpoints")));
}

TEST_F(Commands, KeepModelsApart) {
  bootstrap();
  change("deploy ./db");
  drover("add-model other --config juju-http-proxy=http://proxy.invalid");
  change("deploy ./web db");
  EXPECT_EQ(exec("db/0", "echo $JUJU_MODEL_NAME $JUJU_CHARM_HTTP_PROXY"),
            "other http://proxy.invalid");
  EXPECT_THAT(drover("models"), AllOf(HasSubstr("default "), HasSubstr("other*")));
  EXPECT_THAT(refusal("add-model other"), HasSubstr("already exists"));
  EXPECT_THAT(refusal("switch defualt"), HasSubstr("did you mean 'default'?"));

  drover("switch default");
  EXPECT_EQ(exec("db/0", "echo $JUJU_MODEL_NAME $JUJU_CHARM_HTTP_PROXY"), "default");
  drover("destroy-model other --no-prompt");
  EXPECT_EQ(instances().size(), 1);
  EXPECT_THAT(refusal("status -m other"), HasSubstr("other"));
  EXPECT_EQ(status().at("/applications/db/charm-name"), "db");
}

TEST_F(Commands, ConfigChangesAllOrNothing) {
  bootstrap();
  change("deploy ./web");
  change("config web port=8080 debug=true");
  EXPECT_THAT(refusal("config web port=1 titel=x"), HasSubstr("did you mean 'title'?"));
  EXPECT_THAT(refusal("config web title=x port=high"), HasSubstr("takes a whole number"));
  const Json shown = parse_json(drover("config web --format json"));
  EXPECT_EQ(text_at(shown, "/settings/port/value"), "8080");
  EXPECT_EQ(text_at(shown, "/settings/title/value"), "Shop");

  change("config web --reset port");
  EXPECT_EQ(exec("web/0", "echo $(config-get port) $(config-get debug)"), "80 True");
  EXPECT_THAT(journal("web/0"), ElementsAre("install", "leader-elected", "config-changed", "start",
                                            "config-changed", "config-changed"));
}

TEST_F(Commands, IntegrateListsTheCandidatesOfAnAmbiguousPair) {
  write_charm("twice", "requires: {main: sql, spare: sql}");
  bootstrap();
  drover("deploy ./db -n 0");
  drover("deploy ./twice -n 0");
  EXPECT_THAT(refusal("integrate db twice"),
              AllOf(HasSubstr("twice:main"), HasSubstr("twice:spare")));
  drover("integrate db twice:spare");
  EXPECT_EQ(status().at("/applications/twice/relations/spare/0/related-application"), "db");
  EXPECT_THAT(refusal("integrate twice:spare db"), HasSubstr("already"));
}

TEST_F(Commands, AnswerToTheNameJuju) {
  bootstrap();
  fs::create_symlink(program, folder / "juju");
  program = folder / "juju";
  EXPECT_THAT(text_at(parse_json(drover("version --format json --all")), "/version"),
              testing::MatchesRegex("3\\.6\\.[0-9]+-[a-z]+-[a-z0-9]+"));

  drover("add-model --no-switch trial");
  drover("deploy --model drover:admin/trial ./db --num-units 2");
  drover("wait --model trial");
  EXPECT_THAT(status("--model admin/trial").units(), ElementsAre("db/0", "db/1"));
  EXPECT_EQ(text_at(parse_json(drover("show-model trial --format json")), "/trial/short-name"),
            "trial");
  drover("destroy-model trial --no-prompt --destroy-storage --force");
  EXPECT_THAT(instances(), IsEmpty());
}

TEST_F(Commands, SayWhatToDoInPlaceOfWhatIsOutOfScope) {
  write_charm("pod", "containers: {main: {resource: image}}");
  bootstrap();
  EXPECT_THAT(refusal("deploy postgresql"), AllOf(HasSubstr("Charmhub"), HasSubstr(".charm")));
  EXPECT_THAT(refusal("deploy ./pod"), AllOf(HasSubstr("Kubernetes"), HasSubstr("machine")));
  EXPECT_THAT(attempt("offer db:db").error, HasSubstr("in one model"));
}

TEST_F(Commands, HoldMachinesToTheirConstraints) {
  bootstrap();
  EXPECT_THAT(refusal("deploy ./db --constraints cores=99999"), HasSubstr("no machine meets"));
  EXPECT_THAT(attempt("set-model-constraints cores=99999").error, HasSubstr("will fail to start"));
  change("deploy ./db --constraints cores=1");
  drover("add-machine");
  EXPECT_THAT(refusal("wait"), AllOf(HasSubstr("machine 1"), HasSubstr("cores=99999")));
}

TEST_F(Commands, GiveABundlesMachineItsOwnConstraints) {
  bootstrap();
  drover("set-model-constraints cores=99999");
  drover(
      up("machines: {0: {constraints: cores=1}}\n"
         "applications: {db: {charm: ./db, num_units: 1, to: [0]}}"));
  EXPECT_EQ(status().workload("db/0"), "active: started");
}

TEST_F(Commands, ExecPassesOnOutputAndStatus) {
  bootstrap();
  change("deploy ./db -n 2");
  const Ended ended = attempt(R"(exec --unit db/1 -- 'printf "a\0\377"; echo oops >&2; exit 7')");
  EXPECT_EQ(ended.status, 7);
  EXPECT_EQ(ended.output, std::string("a\0\377", 3));
  EXPECT_EQ(ended.error, "oops\n");
  EXPECT_EQ(status().workload("db/1"), "active: started");

  EXPECT_EQ(drover("exec --application db -- 'echo $JUJU_UNIT_NAME'"), "db/0: db/0\ndb/1: db/1\n");
  const Json task = parse_json(drover("exec --machine 1 --format json -- echo hello"));
  EXPECT_EQ(text_at(task, "/1/results/stdout"), "hello\n");
  EXPECT_EQ(text_at(task, "/1/results/return-code"), "0");

  EXPECT_THAT(refusal("exec --unit db/0 --wait 0.2s -- sleep 1000"), HasSubstr("timed out"));
  EXPECT_EQ(exec("db/0", "echo free again"), "free again");
}

TEST_F(Commands, DebugLogKeepsWhatHooksSaidEvenOfRemovedUnits) {
  cue("db", "install", "echo chatter; echo worry >&2; juju-log -l ERROR \"$JUJU_UNIT_NAME\" alarm");
  bootstrap();
  change("deploy ./db -n 2");
  change("remove-unit db/1 --no-prompt");
  EXPECT_THAT(drover("debug-log"), AllOf(HasSubstr("db/0 DEBUG install: chatter"),
                                         HasSubstr("db/0 WARNING install: worry"),
                                         HasSubstr("db/1 ERROR juju-log: db/1 alarm")));
  EXPECT_THAT(drover("debug-log --level warning --include db/1"),
              AllOf(HasSubstr("worry"), Not(HasSubstr("chatter")), Not(HasSubstr("db/0"))));
}

TEST_F(Commands, StatusWatchFollowsTheModel) {
  bootstrap();
  Program watch = begin("status --watch");
  watch.await_words("is empty");
  change("deploy ./db");
  exec("db/0", "status-set blocked 'something new'");
  watch.await_words("something new");
  watch.send_signal(SIGINT);
  EXPECT_THAT(watch.finish().output, HasSubstr("db/0"));
}

}  // namespace
}  // namespace drover::system
