#pragma once

#include <functional>

#include "base/random.hpp"
#include "remote/communicator.hpp"

namespace drover::remote {

struct LocalTarget {
  /// Finds the first process of a machine on this host, and throws `disconnected` if the machine
  /// does not run. Everything then happens in that process's namespaces. If this is left empty,
  /// the target is the host itself.
  std::function<pid_t()> find_init;

  Duration timeout = 5min;
  std::string script_path = posix_script_path;
};

/// Reaches this host, or a set of namespaces on it, with no network in between.
class LocalCommunicator final : public Communicator {
 public:
  explicit LocalCommunicator(LocalTarget target = {}) : target_(std::move(target)) {}

  Task<void> connect() override;
  Task<void> disconnect() override;
  Duration timeout() const override { return target_.timeout; }
  std::string script_path() override;
  Task<int> run(std::string command, async::Streams streams) override;
  Task<void> upload(std::string path, std::function<std::string()> content, mode_t mode) override;
  Task<void> upload_script(std::string path, std::string script) override;
  Task<void> upload_folder(std::string destination, std::string source) override;

 private:
  LocalTarget target_;
  SecureRandom random_;
};

}  // namespace drover::remote
