#include "controller/hosting/commands.hpp"

#include <algorithm>

#include "base/digest.hpp"

namespace drover::controller {

namespace {

/// Found out here, it fails this command alone, and not all that ran beside it.
wire::ExecResult checked_result(const std::string& target, wire::ExecResult result) {
  try {
    from_base64(result.output);
    from_base64(result.error);
  } catch (const Error& error) {
    throw Error(ErrorKind::failed, "the agent of '{}' gave the command's output as {}", target,
                error.message());
  }
  return result;
}

}  // namespace

struct Commands::Run {
  wire::ExecCommand command;
  bool handed_over = false;
  bool agent_lost = false;
  std::optional<wire::ExecResult> result;
  async::Signal ended;
};

class Commands::Inbox final : public api::Source {
 public:
  Inbox() = default;
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;

  ~Inbox() override {
    for (const auto& run : awaited()) {
      run->agent_lost = true;
      run->ended.notify();
    }
  }

  void add(const std::shared_ptr<Run>& run) {
    std::erase_if(runs_, [](const auto& earlier) { return earlier.expired(); });
    runs_.push_back(run);
    wake();
  }

  bool has_event() const override {
    return std::ranges::any_of(awaited(), [](const auto& run) { return !run->handed_over; });
  }

  Json take_json() override {
    std::vector<wire::ExecCommand> commands;
    for (const auto& run : awaited()) {
      if (!std::exchange(run->handed_over, true)) commands.push_back(run->command);
    }
    return to_json(commands);
  }

  std::vector<std::shared_ptr<Run>> awaited() const {
    std::vector<std::shared_ptr<Run>> runs;
    for (const auto& run : runs_) {
      if (!run.expired()) runs.push_back(run.lock());
    }
    return runs;
  }

 private:
  std::vector<std::weak_ptr<Run>> runs_;
};

std::shared_ptr<api::Source> Commands::open_inbox(const std::string& target) {
  auto inbox = std::make_shared<Inbox>();
  inboxes_[target] = inbox;
  return inbox;
}

Task<wire::ExecResult> Commands::run(std::string target, wire::ExecCommand command) {
  if (!inbox_of(target)) {
    throw Error(ErrorKind::refused, "the agent of '{}' is not connected", target)
        .with_hint("`drover wait` returns when it is");
  }
  const auto run = std::make_shared<Run>();
  run->command = std::move(command);
  inbox_of(target)->add(run);
  while (!run->result && !run->agent_lost) co_await run->ended.wait();
  if (run->result) co_return checked_result(target, std::move(*run->result));
  throw Error(ErrorKind::failed, "the agent of '{}' went away, and the command {}", target,
              run->handed_over ? "may or may not have run" : "did not run");
}

void Commands::finish(const wire::ExecReport& report) {
  const std::shared_ptr<Inbox> inbox = inbox_of(report.target);
  if (!inbox) return;
  for (const auto& run : inbox->awaited()) {
    if (run->command.id != report.result.id) continue;
    run->result = report.result;
    run->ended.notify();
  }
}

auto Commands::inbox_of(const std::string& target) const -> std::shared_ptr<Inbox> {
  const auto found = inboxes_.find(target);
  return found == inboxes_.end() ? nullptr : found->second.lock();
}

}  // namespace drover::controller
