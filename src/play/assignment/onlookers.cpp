#include "play/assignment/onlookers.hpp"

#include "play/connection/helper_session.hpp"

namespace drover::play {
namespace {

class WatchedRemote final : public Remote {
 public:
  WatchedRemote(std::shared_ptr<Remote> remote, Onlookers onlookers)
      : remote_(std::move(remote)), timer_(onlookers.timer), live_(std::move(onlookers.live)) {}

  Task<std::vector<data::Dict>> run(modules::Request request,
                                    const CallListener* /*listener*/) override {
    const Spending spending(timer_, Cost::connecting);
    CallListener listener{.sent = [&] { spending.turn_to(Cost::round_trips); }};
    if (timer_ != nullptr) {
      listener.timed = [this](const std::string& module, Elapsed whole, Elapsed in_programs) {
        count_call(module, whole, in_programs);
      };
    }
    if (!live_) co_return co_await remote_->run(std::move(request), &listener);

    listener.printed = [this](bool is_error, std::string bytes) {
      return live_->add(is_error ? Stream::errors : Stream::output, std::move(bytes));
    };
    auto results = co_await async::attempt(remote_->run(std::move(request), &listener));
    // A command that was stopped gives no output in its result.
    co_await live_->finish(results.ok() && !results.value().empty() &&
                           results.value().back().contains("stdout"));
    co_return std::move(results.value());
  }

  Task<std::string> upload(std::function<std::string()> content, std::string folder) override {
    const Spending spending(timer_, Cost::round_trips);
    co_return co_await remote_->upload(std::move(content), std::move(folder));
  }

  Task<void> download(std::string path, std::function<void(std::string_view)> sink) override {
    const Spending spending(timer_, Cost::round_trips);
    co_await remote_->download(std::move(path), std::move(sink));
  }

  Task<int> run_raw(std::string command, async::Streams streams) override {
    const Spending spending(timer_, Cost::connecting);
    // The input is first asked for when the host's shell is ready.
    streams.input = [&spending, input = std::move(streams.input)] {
      spending.turn_to(Cost::tools);
      return input ? input() : std::string();
    };
    co_return co_await remote_->run_raw(std::move(command), std::move(streams));
  }

 private:
  void count_call(const std::string& module, Elapsed whole, Elapsed in_programs) {
    if (module == "_python") return timer_->take_from_round_trips(Cost::python, whole);
    timer_->take_from_round_trips(Cost::tools, in_programs);
    timer_->take_from_round_trips(Cost::native_modules, whole - in_programs);
  }

  std::shared_ptr<Remote> remote_;
  TaskTimer* timer_;
  std::shared_ptr<LiveOutput> live_;
};

}  // namespace

Onlookers onlookers_of(const RunOptions& options, const Assignment& assignment,
                       const std::string& action, const std::string& delegate, bool is_secret) {
  Onlookers onlookers{.timer = assignment.timer};
  if (!options.is_live || is_secret) return onlookers;
  if (action == "command" || action == "shell" || action == "raw" || action == "script" ||
      action == "win_command" || action == "win_shell") {
    onlookers.live = std::make_shared<LiveOutput>(
        options, Printed{.task = assignment.label,
                         .host = assignment.host,
                         .delegate = delegate == assignment.host ? "" : delegate});
  }
  return onlookers;
}

std::shared_ptr<Remote> watched(std::shared_ptr<Remote> remote, Onlookers onlookers) {
  if (onlookers.timer == nullptr && !onlookers.live) return remote;
  return std::make_shared<WatchedRemote>(std::move(remote), std::move(onlookers));
}

}  // namespace drover::play
