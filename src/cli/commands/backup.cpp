#include <fcntl.h>

#include "base/digest.hpp"
#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/new_file.hpp"
#include "cli/process/sudo.hpp"
#include "controller/backup/restoring.hpp"
#include "controller/backup/taking.hpp"
#include "store/opening.hpp"
#include "wire/backup_facade.hpp"

namespace drover::cli {
namespace {

using controller::backup::ByteSink;

fs::path chosen_backup_file(const Invocation& call) {
  std::string time = format_timestamp(call.clock.now());
  std::erase(time, ':');
  const fs::path file = call.arguments.operands.empty() ? fmt::format("drover-{}.backup", time)
                                                        : call.arguments.operands[0];
  check_new_file(file, "a backup");
  return file;
}

Task<void> back_up_running(Invocation& call, ByteSink sink) {
  Connection connection = co_await connect_to_controller(call);
  const auto take = [&]() -> Task<void> { co_await connection.call(wire::backup::take, {}); };
  const auto read = [&]() -> Task<void> {
    for (;;) {
      auto piece = co_await async::attempt(connection.call(wire::backup::read, {}));
      // `take` is denied too. To leave before it is would put its ending on record as unknown.
      if (piece.failed_with(ErrorKind::denied) || piece.value().empty()) co_return;
      co_await sink(from_base64(piece.value()));
    }
  };
  std::vector<Task<void>> both;
  both.push_back(take());
  both.push_back(read());
  co_await async::run_all(std::move(both));
}

Task<void> back_up_stopped(Invocation& call, ByteSink sink) {
  if (needs_sudo(call.home)) {
    throw Error(ErrorKind::denied, "the controller is stopped, and only root can read its store")
        .with_hint("start it with `drover bootstrap`, or run this as root");
  }
  const controller::HomeLock lock(call.home);
  // Opening would make an empty one, whose backup would look sound.
  if (!call.home.store_location().is_etcd() && !fs::exists(call.home.store_file())) {
    throw Error(ErrorKind::not_found, "the store {} is missing", call.home.store_file().string());
  }
  const auto store = co_await store::open_store(call.home.store_location());
  co_await controller::backup::take(*store, call.home, call.clock.now(), std::move(sink));
}

Task<void> run_backup(Invocation& call) {
  const fs::path file = chosen_backup_file(call);
  check_bootstrapped(call.home);

  // Only a whole backup gets the name.
  const fs::path folder = fs::absolute(file).parent_path();
  const TemporaryFolder aside(folder);
  const fs::path draft = aside.path() / file.filename();
  const Descriptor output = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, 0600);
  const auto write = [&](std::string piece) -> Task<void> {
    try {
      write_all(output.get(), piece);
    } catch (const Error& error) {
      throw Error(error.kind(), "{}: {}", file.string(), error.message());
    }
    co_return;
  };
  co_await (call.home.controller_pid() || pass_in(call.home) ? back_up_running(call, write)
                                                             : back_up_stopped(call, write));
  sync_path(draft);
  const controller::backup::Contents contents = controller::backup::examine(draft);
  fs::rename(draft, file);
  sync_path(folder);
  call.console.say("Backed up {} to {}.", counted(contents.models.size(), "model"), file.string());
  call.console.remark("It opens every secret and every machine, so keep it as you would a key.");
}

}  // namespace

CommandSpec backup_command() {
  return {.name = "backup",
          .operands = {"[FILE]", 0, 1},
          .summary = "Copy the controller's state to a file",
          .details =
              "The copy has every model as it was at one moment, with its charms and secrets, and "
              "the controller's keys. The controller may be running or stopped. Machines' own "
              "files, logs and history are left out.\n"
              "Only you can read the file, and it is not encrypted. Without FILE, it is "
              "drover-TIME.backup in this folder.",
          .examples = {"drover backup", "drover backup /srv/backups/monday.backup"},
          .run = run_backup};
}

}  // namespace drover::cli
