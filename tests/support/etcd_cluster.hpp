#pragma once

#include "base/process.hpp"
#include "store/location.hpp"

namespace drover::test {

struct EtcdSettings {
  std::size_t members = 1;
  bool demands_certificates = false;
  std::vector<std::string> flags;
  std::string ip;  ///< In place of a loopback address, in a network namespace of the test's.
};

/// Real etcd members, on a loopback address of their own. Every member function blocks.
class EtcdCluster {
 public:
  explicit EtcdCluster(EtcdSettings settings = {});
  EtcdCluster(const EtcdCluster&) = delete;
  EtcdCluster& operator=(const EtcdCluster&) = delete;
  ~EtcdCluster();

  store::Location location(const std::string& prefix = "drover") const;

  /// What a member answers to a request of its JSON gateway, such as "kv/put".
  JsonObject ask(const std::string& method, const JsonObject& request = {},
                 std::size_t member = 0) const;

  std::size_t leader() const;
  pid_t pid_of(std::size_t member) const { return pids_.at(member); }

  void kill(std::size_t member);

  /// Starts those that were killed, and returns when all serve.
  void start();

 private:
  void make_certificates() const;
  Command command_for(std::size_t member) const;
  std::string client_endpoint(std::size_t member) const;
  std::string client_url(std::size_t member) const;
  std::string peer_url(std::size_t member) const;

  EtcdSettings settings_;
  TemporaryFolder folder_;
  std::string ip_;
  std::vector<pid_t> pids_;  ///< 0 for one that does not run.
};

}  // namespace drover::test
