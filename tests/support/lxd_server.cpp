#include "support/lxd_server.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include "base/capture.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::test {

LxdServer::LxdServer() : former_network_(open_file("/proc/thread-self/ns/net", O_RDONLY)) {
  if (unshare(CLONE_NEWNET) != 0) throw errno_error("make a network namespace");
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  pid_ = start_process({.argv = {DROVER_SOURCE_DIR "/tests/support/lxd", scratch_.path()}},
                       {input.read.get(), output.write.get(), STDERR_FILENO});
  lifeline_ = std::move(input.write);
  output.write = {};
  if (read_some(output.read.get()) == "ready\n") return;
  stop();
  throw Error(ErrorKind::failed, "LXD did not start; it needs the packages lxd and dnsmasq-base");
}

LxdServer::~LxdServer() {
  stop();
}

void LxdServer::stop() {
  lifeline_ = {};
  reap_process(pid_);
  setns(former_network_.get(), CLONE_NEWNET);
}

Command LxdServer::lxc_command(const std::vector<std::string>& arguments) const {
  Command command{.argv = {"lxc", "--quiet", "--force-local"},
                  .environment = Environment{{"LXD_DIR", folder()},
                                             {"LXD_CONF", scratch_.path() / "client"},
                                             {"PATH", current_environment()["PATH"]}}};
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  return command;
}

std::string LxdServer::lxc(const std::string& arguments) const {
  Command command = lxc_command({});
  command.argv = {"sh", "-c", join(command.argv, " ") + " " + arguments};
  const Captured ended = capture_output(command, {.error = STDERR_FILENO});
  if (ended.status != 0) throw Error(ErrorKind::failed, "`lxc {}` failed", arguments);
  return trim(ended.output);
}

std::vector<std::string> LxdServer::instances() const {
  const std::string listing = lxc("list --columns n --format csv");
  return listing.empty() ? std::vector<std::string>{} : split(listing, '\n');
}

}  // namespace drover::test
