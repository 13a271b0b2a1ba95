#pragma once

#include "base/random.hpp"
#include "remote/communicator.hpp"
#include "remote/ssh.hpp"

namespace drover::remote {

/// Each operation is one run of ssh.
class SshCommunicator final : public Communicator {
 public:
  explicit SshCommunicator(SshTarget target, Duration timeout = 5min,
                           std::string script_path = posix_script_path)
      : target_(std::move(target)), timeout_(timeout), script_path_(std::move(script_path)) {}

  Task<void> connect() override;
  Task<void> disconnect() override;
  Duration timeout() const override { return timeout_; }
  std::string script_path() override;
  Task<int> run(std::string command, async::Streams streams) override;
  Task<void> upload(std::string path, std::function<std::string()> content, mode_t mode) override;
  Task<void> upload_script(std::string path, std::string script) override;
  Task<void> upload_folder(std::string destination, std::string source) override;

 private:
  SshTarget target_;
  Duration timeout_;
  std::string script_path_;
  SecureRandom random_;
};

}  // namespace drover::remote
