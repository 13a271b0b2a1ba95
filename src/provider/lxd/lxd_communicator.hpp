#pragma once

#include "base/random.hpp"
#include "provider/lxd/lxd_client.hpp"
#include "remote/communicator.hpp"

namespace drover::provider {

/// Reaches a container as its root, through LXD's exec and files API, so it needs no sshd and no
/// route. A command gets its input whole before it starts, and its output comes when it has ended.
/// Cancelling leaves it running.
class LxdCommunicator final : public remote::Communicator {
 public:
  LxdCommunicator(std::shared_ptr<LxdClient> lxd, std::string instance)
      : lxd_(std::move(lxd)), instance_(std::move(instance)) {}

  Task<void> connect() override;
  Task<void> disconnect() override;
  Duration timeout() const override { return 5min; }
  std::string script_path() override;
  Task<int> run(std::string command, async::Streams streams) override;
  Task<void> upload(std::string path, std::function<std::string()> content, mode_t mode) override;
  Task<void> upload_script(std::string path, std::string script) override;
  Task<void> upload_folder(std::string destination, std::string source) override;

 private:
  Task<int> execute(std::string command, std::string input_folder, async::Streams streams);
  Task<std::string> take_recording(std::string path);

  /// Writes `content` to `folder`/content. LXD gives a file its mode only after writing it, so the
  /// folder is a new one that only root can enter.
  Task<void> stage(std::string doing, std::string folder, std::string content);

  std::shared_ptr<LxdClient> lxd_;
  std::string instance_;
  SecureRandom random_;
};

}  // namespace drover::provider
