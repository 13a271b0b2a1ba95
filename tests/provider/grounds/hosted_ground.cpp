#include "provider/grounds/ground.hpp"
#include "provider/local/local_provider.hpp"
#include "provider/processes.hpp"
#include "remote/local_communicator.hpp"

namespace drover::provider {
namespace {

class HostedGround final : public Ground {
 public:
  HostedGround(async::Loop& loop, fs::path model_folder, bool is_local)
      : loop_(loop), model_folder_(std::move(model_folder)), is_local_(is_local) {}

  std::unique_ptr<remote::Communicator> reach(const Instance& instance) override {
    if (is_local_) return reach_local_machine(MachineFolder(model_folder_ / instance.id));
    return std::make_unique<remote::LocalCommunicator>();
  }

  bool lets_in(const Instance& instance, int port) override {
    const std::string connect =
        fmt::format(": </dev/tcp/{}/{}", instance.addresses.public_address, port);
    return loop_.run(async::run_process({.argv = {"bash", "-c", connect}}, {})) == 0;
  }

  std::string outside_address() const override { return "127.0.0.1"; }

  void end(const Instance& instance) override {
    for (const pid_t process : processes_in(MachineFolder(model_folder_ / instance.id))) {
      kill_and_await(process);
    }
  }

 private:
  async::Loop& loop_;
  fs::path model_folder_;
  bool is_local_;
};

}  // namespace

std::unique_ptr<Ground> make_hosted_ground(async::Loop& loop, fs::path model_folder,
                                           bool is_local) {
  return std::make_unique<HostedGround>(loop, std::move(model_folder), is_local);
}

}  // namespace drover::provider
