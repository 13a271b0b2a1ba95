#include "remote/winrm/winrm_shells.hpp"

#include "remote/cleanup.hpp"
#include "remote/winrm/clixml.hpp"

namespace drover::remote {

Task<void> WinrmShells::open() {
  co_await close();
  std::string shell = co_await create_shell();
  idle_.push_back(std::move(shell));
}

Task<void> WinrmShells::close() {
  const auto delete_all = [](WinrmShells& self, std::vector<std::string> shells) -> Task<void> {
    for (const std::string& shell : shells) co_await self.discard({.shell = shell});
  };
  co_await try_briefly(delete_all(*this, std::exchange(idle_, {})));
  client_.close_connections();
}

Task<int> WinrmShells::run(std::string line, async::Streams streams) {
  WsmanCommandId id;
  int status = 0;
  const auto await_end = [&]() -> Task<void> { status = co_await receive(id, streams); };
  const auto run_to_end = [&]() -> Task<void> {
    co_await start(id, std::move(line));
    co_await async::race(feed(id, streams), await_end());
    // The status counts even if the command took the host down.
    co_await try_briefly(release(id));
  };
  co_await cleaning_up_on_failure(run_to_end(), [&] { return discard(id); });
  co_return status;
}

Task<std::string> WinrmShells::create_shell() {
  const WsmanAnswer answer = co_await client_.ask(create_shell_request());
  if (answer.fault) throw client_.error_for(*answer.fault, "open a shell");
  if (answer.shell.empty()) {
    throw Error(ErrorKind::failed, "{} did not name the shell that it opened", client_.host());
  }
  co_return answer.shell;
}

Task<void> WinrmShells::start(WsmanCommandId& id, std::string line) {
  for (;;) {
    const bool is_new = idle_.empty();
    if (is_new) {
      id.shell = co_await create_shell();
    } else {
      id.shell = std::move(idle_.back());
      idle_.pop_back();
    }
    const WsmanAnswer answer = co_await client_.ask(command_request(id.shell, line));
    id.command = answer.command;
    if (!answer.fault) co_return;
    // Windows ends an idle shell, and counts a shell's commands against a quota. Both faults prove
    // that nothing was started.
    const bool is_worn_out = answer.has_fault(WsmanFault::no_such_shell) ||
                             answer.has_fault(WsmanFault::too_many_operations);
    if (is_new || !is_worn_out) throw client_.error_for(*answer.fault, "start the command");
    co_await discard(std::exchange(id, {}));
  }
}

Task<void> WinrmShells::feed(const WsmanCommandId& id, const async::Streams& streams) {
  for (bool goes_on = true; goes_on;) {
    const std::string piece = co_await async::next_input(streams);
    std::string_view rest = piece;
    do {
      const std::string_view part = rest.substr(0, largest_wsman_input);
      rest.remove_prefix(part.size());
      goes_on = co_await send(id, part) && !piece.empty();
    } while (goes_on && !rest.empty());
  }
  co_await async::forever();
}

/// False if the command takes no more input.
Task<bool> WinrmShells::send(const WsmanCommandId& id, std::string_view bytes) {
  for (;;) {
    const WsmanAnswer answer = co_await client_.ask(send_request(id, bytes));
    // Input that the command is slow to read stays queued, and more is refused until it has gone.
    if (!answer.fault || answer.has_fault(WsmanFault::timed_out)) co_return true;
    if (answer.has_fault(WsmanFault::busy)) {
      co_await clock_.sleep(250ms);
      continue;
    }
    if (answer.has_fault(WsmanFault::pipe_closing) || answer.has_fault(WsmanFault::broken_pipe)) {
      co_return false;
    }
    // If the cause is that the command has ended, its status comes first and cancels this.
    co_await clock_.sleep(5s);
    throw client_.error_for(*answer.fault, "send input to the command");
  }
}

Task<int> WinrmShells::receive(const WsmanCommandId& id, const async::Streams& streams) {
  const auto pass_on = [](const auto& sink, const std::string& bytes) {
    if (sink && !bytes.empty()) sink(bytes);
  };
  ClixmlFilter errors;
  for (;;) {
    const WsmanAnswer answer = co_await client_.ask(receive_request(id));
    if (answer.has_fault(WsmanFault::timed_out)) continue;
    if (answer.fault) {
      throw Error(ErrorKind::disconnected, "{}",
                  client_.error_for(*answer.fault, "follow the command to its end").message());
    }
    for (const auto& [is_error, bytes] : answer.outputs) {
      pass_on(is_error ? streams.error : streams.output, is_error ? errors.add(bytes) : bytes);
    }
    if (!answer.status) continue;
    pass_on(streams.error, errors.finish());
    co_return *answer.status;
  }
}

Task<void> WinrmShells::release(WsmanCommandId id) {
  const WsmanAnswer answer = co_await client_.ask(terminate_request(id));
  if (answer.fault) {
    co_await discard({.shell = id.shell});
  } else {
    idle_.push_back(id.shell);
  }
}

Task<void> WinrmShells::discard(WsmanCommandId id) {
  if (!id.command.empty()) co_await client_.ask(terminate_request(id));
  if (!id.shell.empty()) co_await client_.ask(delete_shell_request(id.shell));
}

}  // namespace drover::remote
