#include "remote/operations.hpp"

#include <fcntl.h>

#include "base/text.hpp"

namespace drover::remote {

Task<void> connect_patiently(async::Clock& clock, Communicator& machine, ConnectObserver observer) {
  async::RetryRule rule{
      .backoff = {.first = 1s, .longest = 20s},
      .timeout = machine.timeout(),
      .is_fatal = [](const Error& error) { return error.kind() == ErrorKind::denied; },
      .on_failure = std::move(observer.on_failure),
      .interruption = std::move(observer.interruption)};
  return async::retry(clock, std::move(rule), [&machine] { return machine.connect(); });
}

Task<std::string> run_checked(Communicator& machine, std::string command, std::string input) {
  std::string output;
  std::string complaint;
  const int status =
      co_await machine.run(command, {.input = async::input_of(std::move(input)),
                                     .output = [&](std::string_view more) { output += more; },
                                     .error = [&](std::string_view more) { complaint += more; }});
  if (status != 0) {
    throw Error(ErrorKind::failed, "`{}` ended with status {}: {}", command, status,
                valid_utf8(trim(complaint)));
  }
  co_return output;
}

std::string whole_input(const std::function<std::string()>& input) {
  std::string bytes;
  if (!input) return bytes;
  for (std::string piece = input(); !piece.empty(); piece = input()) bytes += piece;
  return bytes;
}

Task<void> upload_folder_with_tar(Communicator& machine, std::string destination,
                                  std::string source) {
  if (!fs::is_directory(source)) {
    throw Error(ErrorKind::not_found, "cannot upload {}: there is no such folder", source);
  }
  // With a trailing slash the file name is empty, which packs the folder's contents.
  const fs::path folder = fs::absolute(source);
  const std::string name = folder.filename() == ".." ? "" : folder.filename().string();
  const TemporaryFolder scratch;
  const fs::path archive = fs::absolute(scratch.path() / "archive");
  co_await async::run_checked(
      {.argv = {"tar", "--create", "--file", archive, "--dereference", "--no-unquote", "./" + name},
       .directory = name.empty() ? folder : folder.parent_path()});

  const Descriptor packed = open_file(archive, O_RDONLY);
  std::string complaint;
  const int status =
      co_await machine.run(fmt::format("mkdir -p -- {0} && cd -- {0} && tar --extract --file=- "
                                       "--preserve-permissions --no-same-owner --no-overwrite-dir",
                                       shell_quote(destination)),
                           {.input = [&] { return read_some(packed.get()); },
                            .error = [&](std::string_view more) { complaint += more; }});
  if (status != 0) {
    throw Error(ErrorKind::failed, "cannot upload {} to {}: {}", source, destination,
                valid_utf8(trim(complaint)));
  }
}

}  // namespace drover::remote
