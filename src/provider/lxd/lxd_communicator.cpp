#include "provider/lxd/lxd_communicator.hpp"

#include "remote/operations.hpp"
#include "remote/scripts.hpp"

namespace drover::provider {
namespace {

constexpr const char* lxd_working_folder = "/root";

// LXD takes the statuses 126 and 127 for failures of its own, and gives 137 for a container that
// was stopped. So the command's status follows a mark instead.
constexpr const char* lxd_command_wrapper = R"(command=$1 input_folder=$2 mark=$3
if [ "$input_folder" ]; then exec <"$input_folder/content"; rm -r -- "$input_folder"; fi
/bin/sh -c -- "$command"
printf '%s%03d' "$mark" $? >&2)";

struct LxdRecordings {
  std::map<std::string, std::string> output;  ///< Paths in the API, by descriptor.
};
DROVER_FIELDS(LxdRecordings, output)

}  // namespace

Task<void> LxdCommunicator::connect() {
  co_await remote::run_checked(*this, "true");
}

Task<void> LxdCommunicator::disconnect() {
  co_return;
}

std::string LxdCommunicator::script_path() {
  return remote::fill_script_path(remote::posix_script_path, random_);
}

Task<int> LxdCommunicator::run(std::string command, async::Streams streams) {
  if (valid_utf8(command) != command) {
    throw Error(ErrorKind::invalid, "LXD runs only commands that are UTF-8");
  }
  std::string folder;
  if (std::string input = remote::whole_input(streams.input); !input.empty()) {
    folder = fmt::format("{}/.drover-{}", lxd_working_folder, random_.token());
    co_await stage("send a command's input to " + instance_, folder, std::move(input));
  }
  auto outcome = co_await async::attempt(execute(command, folder, streams));
  if (outcome.failed_with(ErrorKind::failed)) {
    throw Error(ErrorKind::disconnected, "{}", outcome.error().message());
  }
  co_return outcome.value();
}

Task<int> LxdCommunicator::execute(std::string command, std::string input_folder,
                                   async::Streams streams) {
  const std::string mark = random_.token();
  const std::vector<std::string> argv{"/bin/sh",    "-c", lxd_command_wrapper, "sh", command,
                                      input_folder, mark};
  const JsonObject request{
      {"command", to_json(argv)}, {"cwd", lxd_working_folder}, {"record-output", true}};
  auto recordings = from_json<LxdRecordings>(co_await lxd_->change(
      "run a command in " + instance_, "POST", lxd_instance_path(instance_) + "/exec", request));
  auto output = co_await async::attempt(take_recording(recordings.output["1"]));
  std::string error = co_await take_recording(recordings.output["2"]);

  constexpr std::size_t digits = 3;
  const std::size_t marked_at = error.rfind(mark);
  const auto status = marked_at == std::string::npos
                          ? std::nullopt
                          : parse_integer(error.substr(marked_at + mark.size(), digits));
  if (!status) throw Error(ErrorKind::disconnected, "a command in {} was cut short", instance_);
  error.erase(marked_at, mark.size() + digits);
  if (!output.value().empty() && streams.output) streams.output(output.value());
  if (!error.empty() && streams.error) streams.error(error);
  co_return static_cast<int>(*status);
}

Task<std::string> LxdCommunicator::take_recording(std::string path) {
  auto text = co_await async::attempt(lxd_->transfer("give a command's output", {.url = path}));
  co_await lxd_->change("delete a command's output", "DELETE", path);
  co_return std::move(text.value());
}

Task<void> LxdCommunicator::stage(std::string doing, std::string folder, std::string content) {
  const std::string files = lxd_instance_path(instance_) + "/files?path=";
  co_await lxd_->transfer(doing,
                          {.method = "POST",
                           .url = files + async::percent_encoded(folder),
                           .headers = {{"X-LXD-type", "directory"}, {"X-LXD-mode", "0700"}}});
  // In pieces, so that the time limit of one request is none on the file's size.
  constexpr std::size_t piece = 8 << 20;
  for (std::size_t sent = 0; sent == 0 || sent < content.size(); sent += piece) {
    const auto outcome = co_await async::attempt(
        lxd_->transfer(doing, {.method = "POST",
                               .url = files + async::percent_encoded(folder + "/content"),
                               .headers = {{"Content-Type", "application/octet-stream"},
                                           {"X-LXD-write", sent == 0 ? "overwrite" : "append"}},
                               .body = content.substr(sent, piece)}));
    if (outcome.ok()) continue;
    co_await async::attempt(execute("rm -r -- " + shell_quote(folder), "", {}));
    throw Error(outcome.error());
  }
}

Task<void> LxdCommunicator::upload(std::string path, std::function<std::string()> content,
                                   mode_t mode) {
  // Beside the file, so that moving it into place is one step.
  const std::string folder =
      (fs::path(lxd_working_folder) / path).string() + ".drover-" + random_.token();
  co_await stage(fmt::format("upload {} to {}", path, instance_), folder,
                 remote::whole_input(content));

  std::string complaint;
  const int status = co_await run(
      fmt::format("trap 'rm -r -- \"$folder\"' EXIT; folder={}\n"
                  "chmod {:o} \"$folder/content\" && mv -f -T -- \"$folder/content\" {}",
                  shell_quote(folder), mode, shell_quote(path)),
      {.error = [&](std::string_view more) { complaint += more; }});
  if (status == 0) co_return;
  throw Error(ErrorKind::failed, "cannot upload {}: {}", path, valid_utf8(trim(complaint)));
}

Task<void> LxdCommunicator::upload_script(std::string path, std::string script) {
  return upload(std::move(path), async::input_of(remote::with_interpreter(std::move(script))),
                0700);
}

Task<void> LxdCommunicator::upload_folder(std::string destination, std::string source) {
  return remote::upload_folder_with_tar(*this, std::move(destination), std::move(source));
}

}  // namespace drover::provider
