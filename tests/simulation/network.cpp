#include "simulation/network.hpp"

#include <array>

namespace drover::simulation {

struct Network::Wire {
  std::array<std::deque<std::string>, 2> towards;
  bool is_cut = false;
  async::Signal changed;

  void cut() {
    is_cut = true;
    changed.notify();
  }
};

class Network::End final : public api::Channel {
 public:
  End(Network& network, std::shared_ptr<Wire> wire, std::size_t side)
      : network_(network), wire_(std::move(wire)), side_(side) {}
  End(const End&) = delete;
  End& operator=(const End&) = delete;
  ~End() override { wire_->cut(); }

  Task<void> handshake() override { co_return; }

  Task<std::string> receive(std::size_t /*most_bytes*/) override {
    std::deque<std::string>& inbox = wire_->towards.at(side_);
    while (inbox.empty() && !wire_->is_cut) co_await wire_->changed.wait();
    test::SeededRandom& random = network_.random_;
    co_await network_.clock_.sleep(random.up_to(random.one_in(50) ? 500ms : 5ms));
    check_whole();
    std::string message = std::move(inbox.front());
    inbox.pop_front();
    co_return message;
  }

  Task<void> send(std::string message) override {
    check_whole();
    wire_->towards.at(1 - side_).push_back(std::move(message));
    wire_->changed.notify();
    co_return;
  }

 private:
  void check_whole() const {
    if (wire_->is_cut) throw Error(ErrorKind::disconnected, "the wire was cut");
  }

  Network& network_;
  std::shared_ptr<Wire> wire_;
  std::size_t side_;
};

Task<std::unique_ptr<api::Channel>> Network::accept() {
  while (unaccepted_.empty()) co_await dialled_.wait();
  std::unique_ptr<api::Channel> channel = std::move(unaccepted_.front());
  unaccepted_.pop_front();
  co_return channel;
}

api::Dialer Network::dialer() {
  return [this] { return dial(); };
}

Task<std::unique_ptr<api::Channel>> Network::dial() {
  co_await clock_.sleep(random_.up_to(10ms));
  if (!listening_) throw Error(ErrorKind::disconnected, "nobody listens");
  const auto wire = std::make_shared<Wire>();
  wires_.push_back(wire);
  unaccepted_.push_back(std::make_unique<End>(*this, wire, 0));
  dialled_.notify();
  co_return std::make_unique<End>(*this, wire, 1);
}

void Network::set_listening(bool listening) {
  listening_ = listening;
  if (!listening) unaccepted_.clear();
}

void Network::cut_one() {
  std::erase_if(wires_, [](const auto& wire) { return wire.expired(); });
  if (!wires_.empty()) random_.pick(wires_).lock()->cut();
}

}  // namespace drover::simulation
