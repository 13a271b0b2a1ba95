#include "modules/serve/children.hpp"

#include <sys/prctl.h>

#include <csignal>

#include "base/process.hpp"
#include "modules/run.hpp"
#include "modules/serve/call_watcher.hpp"

namespace drover::modules {
namespace {

/// Frames with a command's output go to `output` meanwhile.
data::Dict answer_to_run(const data::Dict& frame, int output) {
  const std::int64_t id = frame.get("id").as_int();
  data::List results;
  data::List times;
  for (const Call& call : request_in(frame.get("calls")).calls) {
    const bool is_live = frame.contains("live") && call.async_seconds == 0;
    std::optional<CallWatcher> watcher;
    if (is_live || frame.contains("timed")) watcher.emplace(id, is_live ? output : -1);
    const data::Dict& result = results.emplace_back(run_call(call)).as_dict();
    if (watcher) {
      times.emplace_back(watcher->times());
      watcher->pass_on_rest(result);
    }
    if (result.contains(needs_python_field)) break;
  }
  data::Dict answer{{"id", id}, {"results", std::move(results)}};
  if (frame.contains("timed")) answer.set("times", std::move(times));
  return answer;
}

void answer_run_frames(int input, int output) {
  FrameReader frames;
  for (std::string bytes = read_some(input); !bytes.empty(); bytes = read_some(input)) {
    frames.feed(bytes);
    while (const std::optional<data::Value> frame = frames.next()) {
      write_all(output, frame_of(answer_to_run(frame->as_dict(), output)));
    }
  }
}

[[noreturn]] void become_module_worker(int input, int output) {
  // It keeps nothing else open, or other children would never see the end of their input.
  constexpr int own_input = 3;
  constexpr int own_output = 4;
  dup2(input, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  closefrom(own_input);
  dup3(STDIN_FILENO, own_input, O_CLOEXEC);
  dup3(STDOUT_FILENO, own_output, O_CLOEXEC);
  {
    const Descriptor nowhere = open_file("/dev/null", O_RDWR);
    dup2(nowhere.get(), STDIN_FILENO);
    dup2(nowhere.get(), STDOUT_FILENO);
  }
  try {
    end_calls_on_signals();
    // If it outlived the helper, its standard error would keep the connection open.
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    answer_run_frames(own_input, own_output);
    _exit(0);
  } catch (const std::exception& error) {
    fmt::print(stderr, "drover-helper: {}\n", error.what());
    _exit(1);
  }
}

}  // namespace

ServedChild start_module_worker() {
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  const pid_t pid = fork();
  if (pid < 0) throw errno_error("start a process for the module");
  if (pid == 0) become_module_worker(input.read.get(), output.write.get());
  return {.pid = pid,
          .runs_modules = true,
          .input = Outlet(std::move(input.write)),
          .output = std::move(output.read)};
}

ServedChild start_shell_command(const std::string& command) {
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  Pipe error = make_pipe();
  const pid_t pid = start_process({.argv = {"/bin/sh", "-c", command}},
                                  {input.read.get(), output.write.get(), error.write.get()});
  return {.pid = pid,
          .input = Outlet(std::move(input.write)),
          .output = std::move(output.read),
          .error = std::move(error.read)};
}

}  // namespace drover::modules
