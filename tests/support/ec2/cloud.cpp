#include "support/ec2/cloud.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "base/capture.hpp"
#include "base/codec.hpp"
#include "provider/hosted/keeper.hpp"
#include "provider/local/system_call.hpp"
#include "remote/local_communicator.hpp"
#include "wire/networks.hpp"

namespace drover::test {
namespace {

/// The other side says nothing more until it is spoken to again.
std::string read_cloud_line(const Descriptor& pipe) {
  std::string line;
  while (!line.ends_with('\n')) {
    const std::string more = read_some(pipe.get());
    if (more.empty()) throw Error(ErrorKind::failed, "the stand-in for EC2 has ended");
    line += more;
  }
  return trim(line);
}

/// Boots and ends servers for machines.py, until the test has let go of the pipe, or died.
void keep_cloud_servers(Servers& servers, const Descriptor& orders, const Descriptor& answers) {
  std::map<pid_t, Server*> by_init;
  for (std::string line; !(line = read_some(orders.get())).empty();) {
    const Json order = parse_json(line);  // Each is one short write.
    pid_t init = 0;
    if (order.at(0) == "boot") {
      Server& server = servers.add_switched_off();
      server.boot(from_json<std::string>(order.at(1)));
      init = provider::children_of(getpid()).back();
      by_init[init] = &server;
    } else {
      by_init.at(from_json<pid_t>(order.at(1)))->cut_power();
    }
    write_all(answers.get(), fmt::format("{}\n", init));
  }
  for (const auto& [init, server] : by_init) server->cut_power();
}

Descriptor make_cloud_pipe(const fs::path& path) {
  provider::checked(mkfifo(path.c_str(), 0600), "make a pipe");
  return open_file(path, O_RDWR);
}

JsonObject naming_instance(const std::string& instance) {
  return {{"InstanceIds", JsonArray(1, Json(instance))}};
}

void replace_environment(const Environment& environment) {
  clearenv();
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace

bool Ec2Cloud::can_run() {
  return geteuid() == 0 && !current_environment()["MOTO_SERVER"].empty();
}

Ec2Cloud::Ec2Cloud(Instances instances) {
  if (instances == Instances::servers) start_server_keeper();
  write_file(folder_.path() / "ssh_config", "");
  write_profile("aws_access_key_id = TESTKEY\naws_secret_access_key = test/secret+key");
  set_environment();

  const fs::path moto = first_environment_.at("MOTO_SERVER");
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  front_ = start_process(
      {.argv = {moto.parent_path() / "python", "-B",
                DROVER_SOURCE_DIR "/tests/support/ec2/cloud.py", moto, folder_.path()},
       .dies_with_parent = true},
      {.input = input.read.get(), .output = output.write.get(), .error = STDERR_FILENO});
  front_input_ = std::move(input.write);
  front_output_ = std::move(output.read);
  output.write = {};
  port_ = read_cloud_line(front_output_);
}

Ec2Cloud::~Ec2Cloud() {
  kill(front_, SIGKILL);
  reap_process(front_);
  if (server_keeper_ != 0) {
    keeper_orders_ = {};
    reap_process(server_keeper_);
  }
  replace_environment(first_environment_);
}

/// A process of its own, since servers are wanted while the test waits, and booting one needs a
/// process with a single thread.
void Ec2Cloud::start_server_keeper() {
  // Every address is looked for on the servers' bridge, which leads nowhere else.
  capture_output({.argv = {"ip", "route", "add", "default", "dev", "bridge0"}},
                 {.error = STDERR_FILENO});
  keeper_orders_ = make_cloud_pipe(folder_.path() / "orders");
  const Descriptor orders = open_file(folder_.path() / "orders", O_RDONLY);
  const Descriptor answers = make_cloud_pipe(folder_.path() / "answers");
  server_keeper_ = provider::checked(fork(), "start the servers' keeper");
  if (server_keeper_ != 0) return;
  keeper_orders_ = {};
  try {
    keep_cloud_servers(servers_, orders, answers);
  } catch (const std::exception& error) {
    fmt::print(stderr, "the servers' keeper failed: {}\n", error.what());
    write_all(answers.get(), "it failed\n");
  }
  _exit(0);
}

void Ec2Cloud::set_environment() const {
  Environment environment = first_environment_;
  std::erase_if(environment, [](const auto& variable) {
    return variable.first.starts_with("AWS_") || to_lower(variable.first).ends_with("_proxy");
  });
  environment["HOME"] = folder_.path();
  environment["AWS_SHARED_CREDENTIALS_FILE"] = folder_.path() / "credentials";
  environment["AWS_CONFIG_FILE"] = folder_.path() / "config";
  environment["AWS_EC2_METADATA_DISABLED"] = "true";
  replace_environment(environment);
}

provider::Options Ec2Cloud::options() const {
  return {{"region", "eu-west-1"},
          {"endpoint", "http://127.0.0.1:" + port_},
          {"ssh-config", folder_.path() / "ssh_config"}};
}

void Ec2Cloud::write_profile(const std::string& lines) const {
  replace_file(folder_.path() / "credentials", "[default]\n" + lines + "\n");
}

Json Ec2Cloud::order(const JsonArray& words) const {
  write_all(front_input_.get(), dump_json(words) + "\n");
  return parse_json(read_cloud_line(front_output_));
}

void Ec2Cloud::set(const std::string& name, const std::string& json) const {
  order({"set", name, parse_json(json)});
}

void Ec2Cloud::await_faults() const {
  order(JsonArray(1, "await_faults"));
}

JsonArray Ec2Cloud::requests(const std::string& action) const {
  return order({"requests", fmt::format("[?Action == '{}']", action)}).as_array();
}

Ec2Cloud::Words Ec2Cloud::ask(const std::string& method, const std::string& json,
                              const std::string& query) const {
  return from_json<Words>(order({"call", method, parse_json(json), query}));
}

Ec2Cloud::Words Ec2Cloud::live_instances() const {
  return ask("describe_instances", "{}",
             "Reservations[].Instances[?State.Name != 'terminated'][].InstanceId");
}

Ec2Cloud::Words Ec2Cloud::groups() const {
  return ask("describe_security_groups", "{}", "SecurityGroups[?GroupName != 'default'].GroupId");
}

Ec2Cloud::Words Ec2Cloud::rules_on(const std::string& instance) const {
  return from_json<Words>(order({"rules_on", instance}));
}

bool Ec2Cloud::admits(const std::string& instance, int tcp_port, const std::string& address) const {
  return std::ranges::any_of(rules_on(instance), [&](const std::string& rule) {
    const Words words = split(rule, ' ');
    if (words.back() == "peers" || !wire::any_holds({words.back()}, address)) return false;
    if (words.front() != "tcp") return words.front() == "-1";
    const Words ends = split(words.at(1), '-');
    return std::stoi(ends.front()) <= tcp_port && tcp_port <= std::stoi(ends.back());
  });
}

void Ec2Cloud::terminate(const std::string& instance) const {
  ask("terminate_instances", dump_json(naming_instance(instance)));
}

std::unique_ptr<remote::Communicator> Ec2Cloud::reach(const std::string& instance) const {
  const auto init = from_json<pid_t>(order({"init_of", instance}));
  return std::make_unique<remote::LocalCommunicator>(
      remote::LocalTarget{.find_init = [init] { return init; }});
}

}  // namespace drover::test
