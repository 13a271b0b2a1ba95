#include "simulation/world/network.hpp"

namespace drover::simulation {
namespace {

/// Longer than a leader's lease.
constexpr Duration longest_lateness = 40s;

struct Message {
  std::string text;
  Duration due{0};
};

struct Inbox {
  std::deque<Message> messages;
  std::optional<Duration> learns_of_break;
  async::Signal changed;

  void close_at(Duration time) {
    messages.clear();
    if (!learns_of_break) learns_of_break = time;
    changed.notify();
  }
};

Error broken_connection() {
  return {ErrorKind::disconnected, "the connection broke"};
}

}  // namespace

struct Network::Wire {
  std::string client;
  Inbox of_client;
  Inbox of_controller;
};

class Network::End final : public api::Channel {
 public:
  End(Network& network, std::shared_ptr<Wire> wire, bool is_controllers)
      : network_(network),
        stage_(network.stage_),
        wire_(std::move(wire)),
        is_controllers_(is_controllers),
        own_(is_controllers ? wire_->of_controller : wire_->of_client),
        other_(is_controllers ? wire_->of_client : wire_->of_controller) {}
  End(const End&) = delete;
  End& operator=(const End&) = delete;
  ~End() override { network_.sever(*wire_, 0ms); }

  Task<void> handshake() override { co_return; }

  Task<std::string> receive(std::size_t /*most_bytes*/) override {
    for (;;) {
      while (own_.messages.empty() && !own_.learns_of_break) co_await own_.changed.wait();
      const Duration wait = next_news() - stage_.clock.elapsed();
      if (wait <= 0ms) break;
      co_await stage_.clock.sleep(wait);
    }
    stage_.note_stir(is_controllers_ ? the_controller : wire_->client);
    if (own_.learns_of_break) throw broken_connection();
    std::string text = std::move(own_.messages.front().text);
    own_.messages.pop_front();
    co_return text;
  }

  Task<void> send(std::string text) override {
    if (own_.learns_of_break) co_return;
    Duration due = stage_.clock.elapsed() + stage_.random.up_to(5ms);
    if (stage_.random.one_in(100)) due += stage_.random.up_to(500ms);
    if (is_controllers_) {
      if (wire_->client == the_user) network_.on_reply_to_user(text);
      if (stage_.strikes(Fault::lost_reply, wire_->client)) co_return network_.sever(*wire_, 2s);
      if (stage_.strikes(Fault::late_reply, wire_->client)) {
        due = network_.upset_for_up_to(stage_.random.one_in(4) ? longest_lateness : 3s);
      }
    }
    other_.messages.push_back({std::move(text), due});
    other_.changed.notify();
  }

 private:
  /// A partition holds messages back. It does not hide a break, which keep-alives show.
  Duration next_news() const {
    if (own_.learns_of_break) return *own_.learns_of_break;
    return std::max(own_.messages.front().due, network_.reachable_from(wire_->client));
  }

  Network& network_;
  Stage& stage_;
  std::shared_ptr<Wire> wire_;
  bool is_controllers_;
  Inbox& own_;
  Inbox& other_;
};

Task<std::unique_ptr<api::Channel>> Network::accept() {
  while (unaccepted_.empty()) co_await dialled_.wait();
  std::unique_ptr<api::Channel> channel = std::move(unaccepted_.front());
  unaccepted_.pop_front();
  co_return channel;
}

api::Dialer Network::dialer_for(std::string process) {
  return [this, process = std::move(process)] { return dial(process); };
}

Task<std::unique_ptr<api::Channel>> Network::dial(std::string process) {
  const Duration unreachable = std::max(reachable_from(process) - stage_.clock.elapsed(), 0ms);
  co_await stage_.clock.sleep(unreachable + 1ms + stage_.random.up_to(10ms));
  if (!listening_) throw Error(ErrorKind::disconnected, "nobody listens");
  const auto wire = std::make_shared<Wire>();
  wire->client = process;
  wires_.push_back(wire);
  unaccepted_.push_back(std::make_unique<End>(*this, wire, true));
  dialled_.notify();
  co_return std::make_unique<End>(*this, wire, false);
}

void Network::set_listening(bool listening) {
  listening_ = listening;
  if (!listening) unaccepted_.clear();
}

void Network::cut_off(const std::string& process) {
  const Duration longest_silence = stage_.random.one_in(4) ? 10s : 0s;
  for (const auto& wire : wires_of(process)) sever(*wire, longest_silence);
}

void Network::partition(const std::string& process, Duration longest) {
  partitioned_until_[process] = std::max(partitioned_until_[process], upset_for_up_to(longest));
  for (const auto& wire : wires_of(process)) {
    if (stage_.random.one_in(2)) sever(*wire, 2s);
  }
}

auto Network::wires_of(const std::string& process) -> std::vector<std::shared_ptr<Wire>> {
  std::erase_if(wires_, [](const auto& wire) { return wire.expired(); });
  std::vector<std::shared_ptr<Wire>> found;
  for (const auto& weak : wires_) {
    const std::shared_ptr<Wire> wire = weak.lock();
    if (process == the_controller || process == wire->client) found.push_back(wire);
  }
  return found;
}

void Network::sever(Wire& wire, Duration longest_silence) {
  wire.of_client.close_at(upset_for_up_to(longest_silence));
  wire.of_controller.close_at(upset_for_up_to(longest_silence));
}

Duration Network::reachable_from(const std::string& process) {
  return std::max(partitioned_until_[process], partitioned_until_[the_controller]);
}

Duration Network::upset_for_up_to(Duration longest) {
  const Duration end = stage_.clock.elapsed() + stage_.random.up_to(longest);
  whole_from_ = std::max(whole_from_, end);
  return end;
}

}  // namespace drover::simulation
