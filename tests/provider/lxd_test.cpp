// What the lxd provider does beyond the conformance suite, on a real LXD.

#include <unistd.h>

#include "async/loop.hpp"
#include "provider/lxd/lxd_communicator.hpp"
#include "provider/lxd/lxd_container.hpp"
#include "provider/registry.hpp"
#include "remote/operations.hpp"
#include "support/expect.hpp"
#include "support/lxd_server.hpp"

namespace drover::provider {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class OnLxd : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "LXD needs root";
    setenv("no_proxy", "127.0.0.1", 1);
    server.emplace();
    site.options = {{"socket", server->socket()}, {"image", "test"}};
  }

  void TearDown() override { unsetenv("LXD_SOCKET"); }

  std::string lxc(const std::string& arguments) const { return server->lxc(arguments); }

  /// Anew each time, as after a restart of the controller.
  std::unique_ptr<Provider> opened() const { return open("lxd", site, uuid); }

  Instance start(const std::string& machine, const std::string& constraints = "") {
    return loop.run(opened()->start_instance(
        {machine, "n"}, {.constraints = wire::parse_constraints(constraints)}));
  }

  std::string failure_to_start(const std::string& machine, const std::string& constraints = "") {
    return test::error_of([&] { start(machine, constraints); }).message();
  }

  Error failure_of_check(Options changes) {
    Site changed = site;
    changes.merge(changed.options);
    changed.options = changes;
    return loop.run(test::error_of(check_usable("lxd", changed)));
  }

  /// Makes NAME.crt and NAME.key, and gives their path up to the dot.
  std::string make_certificate(const std::string& name) {
    std::string path = scratch.path() / name;
    loop.run(
        async::run_checked({.argv = {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                                     "ec_paramgen_curve:P-384", "-nodes", "-subj", "/CN=" + name,
                                     "-keyout", path + ".key", "-out", path + ".crt"}}));
    return path;
  }

  std::optional<test::LxdServer> server;
  TemporaryFolder scratch;
  async::Loop loop;
  async::SystemClock clock;
  Site site{.clock = clock, .home = scratch.path(), .machines_folder = scratch.path() / "machines"};
  std::string uuid = SecureRandom().uuid();
};

TEST_F(OnLxd, TheCheckSaysWhatIsMissing) {
  loop.run(check_usable("lxd", site));
  lxc("profile create bare");
  lxc("profile copy default offline");
  lxc("profile device remove offline eth0");
  const std::vector<std::pair<Options, std::string>> cases{
      {{{"socket", scratch.path() / "none"}}, "LXD does not answer at " + scratch.path().string()},
      {{{"project", "a&b"}}, "has no project 'a&b'"},
      {{{"profiles", "default,nope"}}, "has no profile 'nope'"},
      {{{"profiles", "bare"}}, "has no root disk"},
      {{{"profiles", "offline"}}, "has no network device"},
      {{{"image", "debian/12"}}, "has no image 'debian/12'"}};
  for (const auto& [options, words] : cases) {
    EXPECT_THAT(failure_of_check(options).message(), HasSubstr(words));
  }
}

TEST_F(OnLxd, ConstraintsBecomeLimitsAndAreRefusedPastTheHost) {
  site.options["image"] = lxc("image list --columns f --format csv");
  const std::string name = start("0", "cores=1 mem=300M root-disk=1G").id;
  EXPECT_EQ(lxc("exec " + name + " -- nproc"), "1");
  EXPECT_EQ(lxc("config get " + name + " limits.memory"), "300MiB");
  EXPECT_EQ(lxc("config device get " + name + " root size"), "1024MiB");
  EXPECT_EQ(lxc("config get " + name + " boot.autostart"), "true");

  const char* other = wire::host_architecture() == "amd64" ? "arch=arm64" : "arch=amd64";
  for (const char* constraints : {"cores=100000", "mem=100P", other}) {
    EXPECT_THAT(failure_to_start("1", constraints), HasSubstr("LXD's host has arch="));
  }
  EXPECT_THAT(server->instances(), ElementsAre(name));
}

TEST_F(OnLxd, AQuotaOrAFullPoolSaysWhatToDoAndLeavesNothing) {
  lxc("profile create cramped");
  lxc("profile device add cramped root disk path=/ pool=small");
  site.options["profiles"] = "default,cramped";
  EXPECT_THAT(failure_to_start("0"), AllOf(HasSubstr("disk space"), HasSubstr("make room")));
  site.options.erase("profiles");

  lxc("project set default limits.instances=0");
  EXPECT_THAT(failure_to_start("0"),
              AllOf(HasSubstr("maximum number of instances"), HasSubstr("lxc project edit")));
  lxc("project set default limits.instances=1 limits.memory=1GiB");
  EXPECT_THAT(failure_to_start("0"), HasSubstr("give the machine a constraint"));
  EXPECT_THAT(failure_to_start("0", "mem=2G"), HasSubstr("maximum aggregate value"));
  EXPECT_THAT(server->instances(), IsEmpty());
  EXPECT_THAT(start("0", "mem=1G").addresses.private_address, testing::StartsWith("10.214.0."));
}

TEST_F(OnLxd, NeverTouchesAnInstanceOfTheSameNameOrACopy) {
  const std::string namesake = lxd_name_of(uuid, {"0", "n"});
  lxc("init test " + namesake);
  const std::string before = lxc("config show " + namesake);
  EXPECT_THAT(failure_to_start("0"), HasSubstr("that is not this model's"));

  const std::string ours = start("1").id;
  const std::string copy = ours + "-backup";
  lxc(fmt::format("copy {} {}", ours, copy));
  const auto machines = opened();
  EXPECT_THAT(loop.run(machines->instances()), ElementsAre(testing::Field(&Instance::id, ours)));
  const auto kind_of = [&](auto task) { return loop.run(test::error_of(std::move(task))).kind(); };
  for (const std::string& foreign : {namesake, copy}) {
    EXPECT_EQ(kind_of(machines->revive(foreign)), ErrorKind::not_found);
    EXPECT_EQ(kind_of(machines->install_agent(foreign, {})), ErrorKind::not_found);
    EXPECT_EQ(kind_of(machines->set_firewall(foreign, {})), ErrorKind::not_found);
    loop.run(machines->stop_instance(foreign));
  }
  loop.run(destroy_all("lxd", site));
  EXPECT_THAT(server->instances(), ElementsAre(namesake, copy));
  EXPECT_EQ(lxc("config show " + namesake), before);
}

TEST_F(OnLxd, OnlyADeletedContainerHasEnded) {
  site.options.erase("socket");
  setenv("LXD_SOCKET", server->socket().c_str(), 1);
  const Instance instance = start("0");
  // The model stays with its LXD.
  setenv("LXD_SOCKET", (scratch.path() / "none").c_str(), 1);
  lxc("stop --force " + instance.id);
  EXPECT_FALSE(loop.run(opened()->has_ended(instance.id)));
  loop.run(opened()->revive(instance.id));
  EXPECT_EQ(lxc("list --columns s --format csv"), "RUNNING");

  lxc("delete --force " + instance.id);
  EXPECT_TRUE(loop.run(opened()->has_ended(instance.id)));

  // An LXD that is down tells nothing, and keeps no controller from starting.
  server.reset();
  EXPECT_EQ(loop.run(test::error_of(opened()->has_ended(instance.id))).kind(),
            ErrorKind::disconnected);
  loop.run(check_usable("lxd", site));
}

TEST_F(OnLxd, DestroyingAwaitsWhatLxdIsStillMaking) {
  const Tag tag{"0", "n"};
  const JsonObject request{{"name", lxd_name_of(uuid, tag)},
                           {"config", to_json(lxd_config_of(uuid, tag, {}))},
                           {"source", JsonObject{{"type", "image"}, {"alias", "test"}}}};
  async::HttpClient http({.unix_socket = server->socket()});
  const async::HttpResponse accepted = loop.run(
      http.send({.method = "POST", .url = "http://lxd/1.0/instances", .body = dump_json(request)}));
  ASSERT_EQ(accepted.status, 202);
  loop.run(opened()->destroy());
  EXPECT_THAT(server->instances(), IsEmpty());
}

TEST_F(OnLxd, OverTlsBothSidesMustBeTrusted) {
  const std::string client = make_certificate("client");
  const std::string other = make_certificate("other");
  site.options = {{"url", test::LxdServer::url},
                  {"client-cert", client + ".crt"},
                  {"client-key", client + ".key"},
                  {"image", "test"}};
  const Error untrusted = failure_of_check({{"server-cert", server->certificate()}});
  EXPECT_EQ(untrusted.kind(), ErrorKind::denied);
  EXPECT_THAT(untrusted.message(), HasSubstr("lxc config trust add"));

  lxc("config trust add " + client + ".crt");
  for (const char* option : {"server-cert", "ca-cert"}) {
    for (const std::string& wrong : {other + ".crt", std::string()}) {
      const Error error = failure_of_check({{option, wrong}});
      EXPECT_EQ(error.kind(), ErrorKind::denied);
      EXPECT_THAT(error.message(), HasSubstr("server.crt"));
    }
    Site trusting = site;
    trusting.options[option] = server->certificate();
    loop.run(check_usable("lxd", trusting));
  }

  site.options["server-cert"] = server->certificate();
  const std::string name = start("0").id;
  LxdCommunicator machine(std::make_shared<LxdClient>(read_lxd_settings(site.options)), name);
  EXPECT_EQ(loop.run(remote::run_checked(machine, "hostname; cat", "in")), name + "\nin");
  loop.run(opened()->destroy());
  EXPECT_THAT(server->instances(), IsEmpty());
}

TEST_F(OnLxd, AProjectKeepsItsInstancesAndFetchesFromAnImageServer) {
  lxc("project create shop --config features.profiles=false");
  lxc("image show test | sed 's/^public: false/public: true/' | lxc image edit test");
  site.options = {{"socket", server->socket()}, {"project", "shop"},
                  {"image", "missing"},         {"image-server", test::LxdServer::url},
                  {"image-protocol", "lxd"},    {"image-server-cert", server->certificate()}};
  EXPECT_THAT(failure_to_start("0"), HasSubstr("LXD cannot create"));

  site.options["image"] = "test";
  const std::string name = start("0").id;
  EXPECT_EQ(lxc("list --project shop --columns n --format csv"), name);
  EXPECT_THAT(server->instances(), IsEmpty());
  LxdCommunicator machine(std::make_shared<LxdClient>(read_lxd_settings(site.options)), name);
  EXPECT_EQ(loop.run(remote::run_checked(machine, "cat", "in")), "in");
  loop.run(destroy_all("lxd", site));
  EXPECT_EQ(lxc("list --project shop --format csv"), "");
}

class InAContainer : public OnLxd {
 protected:
  void SetUp() override {
    OnLxd::SetUp();
    if (IsSkipped()) return;
    name = start("0").id;
    machine.emplace(std::make_shared<LxdClient>(read_lxd_settings(site.options)), name);
  }

  std::string inside(const std::string& command) const {
    return lxc(fmt::format("exec {} -- sh -c {}", name, shell_quote(command)));
  }

  std::string name;
  std::optional<LxdCommunicator> machine;
};

TEST_F(InAContainer, CommandsKeepTheirStreamsAndStatus) {
  for (const int status : {0, 1, 126, 127, 137, 255}) {
    EXPECT_EQ(loop.run(machine->run(fmt::format("exit {}", status), {})), status);
  }
  std::string bytes;
  for (int index = 0; index < 9'000'000; ++index) bytes += static_cast<char>(index % 251);
  std::string output;
  std::string error;
  loop.run(machine->run("cat; printf oops >&2; sleep 1000 &",
                        {.input = async::input_of(bytes),
                         .output = [&](std::string_view more) { output += more; },
                         .error = [&](std::string_view more) { error += more; }}));
  EXPECT_TRUE(output == bytes);
  EXPECT_EQ(error, "oops");
  EXPECT_EQ(inside("find /root -name '*drover*'"), "");
  EXPECT_THAT(lxc("query /1.0/instances/" + name + "/logs"), testing::Not(HasSubstr("exec_")));

  // Once while the command runs, and once when the container is down.
  for (const char* command : {"systemctl poweroff --force --force; sleep 1000", "true"}) {
    EXPECT_EQ(loop.run(test::error_of(machine->run(command, {}))).kind(), ErrorKind::disconnected);
  }
}

TEST_F(InAContainer, UploadsReplaceFilesAndFailuresLeaveNothing) {
  const std::string odd = "it's $odd & a+b?";
  loop.run(machine->upload(odd, async::input_of("the longer one"), 0644));
  loop.run(machine->upload("/root/" + odd, async::input_of(""), 0600));
  EXPECT_EQ(inside("stat -c '%n %a %s %U' *"), odd + " 600 0 root");

  const std::string script = machine->script_path();
  loop.run(machine->upload_script(script, "echo hello"));
  EXPECT_EQ(loop.run(remote::run_checked(*machine, script)), "hello\n");
  write_file(scratch.path() / "page", "text");
  loop.run(machine->upload_folder("/srv", scratch.path().string() + "/"));
  EXPECT_EQ(inside("cat /srv/page"), "text");

  inside("mkdir -p /mnt/full /mnt/folder/inner && mount -t tmpfs -o size=4k tmpfs /mnt/full");
  for (const char* path : {"/mnt/full/file", "/mnt/folder", "/mnt/no/file"}) {
    const auto content = async::input_of(std::string(100'000, 'x'));
    EXPECT_THAT(loop.run(test::error_of(machine->upload(path, content, 0600))).message(),
                HasSubstr(path));
  }
  EXPECT_EQ(inside("find /mnt -name '*drover*'"), "");
}

}  // namespace
}  // namespace drover::provider
