#include "scale/controller.hpp"

#include <unistd.h>

#include <csignal>

#include "async/child_process.hpp"
#include "controller/daemon.hpp"

namespace drover::scale {
namespace {

class FreeMachines final : public provider::Provider {
 public:
  provider::Guard guard() const override { return provider::Guard::none; }
  std::string caveat() const override { return "these machines are tasks of the load program"; }
  void check_constraints(const wire::Constraints& /*constraints*/) const override {}
  Task<bool> has_ended(std::string /*instance*/) override { co_return false; }
  Task<void> revive(std::string /*instance*/) override { co_return; }

  Task<provider::Instance> start_instance(provider::Tag tag, provider::Demand /*demand*/) override {
    const int number = std::stoi(tag.machine);
    const std::string address = fmt::format("10.1.{}.{}", number / 250, (number % 250) + 1);
    co_return provider::Instance{"load-" + tag.machine, tag, {address, address}};
  }

  Task<void> install_agent(std::string /*instance*/, wire::AgentConfig config) override {
    co_return write_all(STDOUT_FILENO, encode(config) + "\n");
  }

  Task<void> stop_instance(std::string /*instance*/) override { co_return; }
  Task<std::vector<provider::Instance>> instances() override {
    co_return std::vector<provider::Instance>();
  }
  Task<void> set_firewall(std::string /*instance*/, provider::Firewall /*rules*/) override {
    co_return;
  }
  Task<void> destroy() override { co_return; }
};

}  // namespace

Task<void> serve_as_controller(controller::Home home) {
  return controller::run_daemon(
      std::move(home), [] { write_all(STDOUT_FILENO, "\n"); },
      [](const std::string& /*model_uuid*/) { return std::make_unique<FreeMachines>(); });
}

Task<void> ControllerProcess::run() {
  for (;;) {
    const int status = co_await async::run_process(
        {.argv = {own_program(), "controller"}},
        {.output = std::bind_front(&ControllerProcess::take_output, this),
         .error = [](std::string_view text) { write_all(STDERR_FILENO, text); }});
    if (!std::exchange(was_killed_, false)) {
      throw Error(ErrorKind::failed, "the controller ended with status {}", status);
    }
  }
}

void ControllerProcess::take_output(std::string_view piece) {
  std::vector<std::string> lines = split(unread_ + std::string(piece), '\n');
  unread_ = lines.back();
  lines.pop_back();
  for (const std::string& line : lines) {
    if (!line.empty()) on_agent_(decode<wire::AgentConfig>(line));
    is_ready_ = true;
  }
  changed_.notify();
}

Task<void> ControllerProcess::until_ready() {
  while (!is_ready_) co_await changed_.wait();
}

void ControllerProcess::kill() {
  is_ready_ = false;
  was_killed_ = true;
  ::kill(home_.controller_pid().value(), SIGKILL);
}

fs::path ControllerProcess::proc_folder() const {
  return fmt::format("/proc/{}", home_.controller_pid().value());
}

Duration ControllerProcess::processor_time() const {
  const std::vector<std::string> fields = split(read_file(proc_folder() / "stat"), ' ');
  const long ticks = std::stol(fields.at(13)) + std::stol(fields.at(14));
  return Duration(ticks * 1000 / sysconf(_SC_CLK_TCK));
}

double ControllerProcess::megabytes(const std::string& field) const {
  const std::string status = read_file(proc_folder() / "status");
  return std::stod(status.substr(status.find(field + ":") + field.size() + 1)) * 1024 / 1e6;
}

}  // namespace drover::scale
