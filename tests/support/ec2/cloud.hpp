#pragma once

#include "base/json.hpp"
#include "base/process.hpp"
#include "provider/site.hpp"
#include "support/servers/servers.hpp"

namespace drover::test {

/// moto, behind the front of front.py. While it lasts, this thread and what it starts are in a
/// network namespace with no way out, and the environment leads to a profile with the front's keys
/// and to no other. Every member blocks. Arguments called `json` are JSON text.
class Ec2Cloud {
 public:
  using Words = std::vector<std::string>;

  enum class Instances {
    records,
    servers,  ///< Each is a throw-away server, which has the addresses that moto makes up for it.
  };

  /// It needs root, and `moto_server`'s path in MOTO_SERVER.
  static bool can_run();

  explicit Ec2Cloud(Instances instances);
  Ec2Cloud(const Ec2Cloud&) = delete;
  Ec2Cloud& operator=(const Ec2Cloud&) = delete;
  ~Ec2Cloud();

  /// The provider's options that lead here.
  provider::Options options() const;

  /// Replaces the default profile's lines.
  void write_profile(const std::string& lines) const;

  // The front.

  /// front.py lists what may be set.
  void set(const std::string& name, const std::string& json) const;

  /// Waits until requests have met all the faults that were set.
  void await_faults() const;

  /// The fields of each request for this action.
  JsonArray requests(const std::string& action) const;

  // moto itself, through boto3.

  /// Gives the strings that a JMESPath query picks from the answer.
  Words ask(const std::string& method, const std::string& json,
            const std::string& query = "`[]`") const;

  Words live_instances() const;

  /// All but the VPCs' default ones, oldest first.
  Words groups() const;

  /// Those of all its groups: "tcp 80 ::/0", "udp 1-9 10.0.0.0/8", or "-1 peers" for all traffic
  /// from the group's members.
  Words rules_on(const std::string& instance) const;

  bool admits(const std::string& instance, int tcp_port, const std::string& address) const;
  void terminate(const std::string& instance) const;

  /// A way in to its server, as root and with no network in between.
  std::unique_ptr<remote::Communicator> reach(const std::string& instance) const;

 private:
  void start_server_keeper();
  void set_environment() const;
  Json order(const JsonArray& words) const;

  Servers servers_;
  TemporaryFolder folder_;
  Environment first_environment_ = current_environment();
  pid_t server_keeper_ = 0;
  Descriptor keeper_orders_;
  pid_t front_ = 0;
  Descriptor front_input_;
  Descriptor front_output_;
  std::string port_;
};

}  // namespace drover::test
