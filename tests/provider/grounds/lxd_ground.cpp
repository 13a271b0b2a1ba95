#include <arpa/inet.h>
#include <sys/socket.h>

#include "provider/grounds/ground.hpp"
#include "remote/operations.hpp"
#include "remote/scripts.hpp"
#include "support/lxd_server.hpp"

namespace drover::provider {
namespace {

/// Goes through LXD's own client.
class LxcExec final : public remote::Communicator {
 public:
  LxcExec(const test::LxdServer& server, std::string instance)
      : server_(server), instance_(std::move(instance)) {}

  Task<void> connect() override { co_await remote::run_checked(*this, "true"); }
  Task<void> disconnect() override { co_return; }
  Duration timeout() const override { return 1min; }

  std::string script_path() override {
    return remote::fill_script_path("/tmp/test-%RAND%.sh", random_);
  }

  Task<int> run(std::string command, async::Streams streams) override {
    return async::run_process(server_.lxc_command({"exec", instance_, "--", "sh", "-c", command}),
                              std::move(streams));
  }

  Task<void> upload(std::string path, std::function<std::string()> content, mode_t mode) override {
    const std::string write = fmt::format("install -m {:o} /dev/stdin {}", mode, shell_quote(path));
    if (co_await run(write, {.input = content}) == 0) co_return;
    throw Error(ErrorKind::failed, "cannot upload {}", path);
  }

  Task<void> upload_script(std::string path, std::string script) override {
    return upload(path, async::input_of(remote::with_interpreter(script)), 0700);
  }

  Task<void> upload_folder(std::string destination, std::string source) override {
    return remote::upload_folder_with_tar(*this, destination, source);
  }

 private:
  const test::LxdServer& server_;
  std::string instance_;
  SecureRandom random_;
};

class LxdGround final : public Ground {
 public:
  explicit LxdGround(Site& site) {
    site.options = {{"socket", server_.socket()}, {"image", "test"}};
  }

  std::unique_ptr<remote::Communicator> reach(const Instance& instance) override {
    return std::make_unique<LxcExec>(server_, instance.id);
  }

  bool lets_in(const Instance& instance, int port) override {
    const Descriptor client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    // The kernel answers by itself, however busy the machine is. A firewall says nothing.
    const timeval patience{.tv_usec = 500'000};
    setsockopt(client.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
    if (inet_pton(AF_INET, instance.addresses.public_address.c_str(), &address.sin_addr) != 1) {
      throw Error(ErrorKind::invalid, "{} has no address", instance.id);
    }
    return connect(client.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  }

  std::string outside_address() const override { return test::LxdServer::bridge_address; }

  void end(const Instance& instance) override { server_.lxc("delete --force " + instance.id); }

 private:
  test::LxdServer server_;
};

}  // namespace

std::unique_ptr<Ground> make_lxd_ground(async::Loop& /*loop*/, Site& site) {
  return std::make_unique<LxdGround>(site);
}

}  // namespace drover::provider
