#pragma once

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "remote/winrm/winrm_target.hpp"

namespace drover::test {

/// tests/support/windows, for as long as this lives.
class WindowsHost {
 public:
  static constexpr const char* why_unavailable = "POWERSHELL does not name a pwsh";
  static bool is_available() { return std::getenv("POWERSHELL") != nullptr; }

  WindowsHost() {
    Pipe input = make_pipe();
    Pipe output = make_pipe();
    pid_ = start_process({.argv = {DROVER_SOURCE_DIR "/tests/support/windows", "sh", "-c",
                                   "env | grep ^WIN; echo end; read -r never"}},
                         {input.read.get(), output.write.get(), 2});
    lifeline_ = std::move(input.write);
    output.write = {};
    std::string said;
    while (!said.ends_with("\nend\n")) {
      const std::string more = read_some(output.read.get());
      if (more.empty()) throw Error(ErrorKind::failed, "the stand-in for Windows did not start");
      said += more;
    }
    for (const std::string& line : split(said, '\n')) {
      variables_[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    }
    setenv("no_proxy", "127.0.0.1,localhost", 1);
  }
  WindowsHost(const WindowsHost&) = delete;
  WindowsHost& operator=(const WindowsHost&) = delete;

  ~WindowsHost() {
    lifeline_ = {};
    reap_process(pid_);
  }

  fs::path folder() const { return variables_.at("WINDOWS"); }

  /// `listener` is "HTTPS", "HTTP" or "STRICT".
  remote::WinrmTarget target(const std::string& listener = "HTTPS",
                             remote::WinrmLogin login = remote::WinrmLogin::ntlm) const {
    return {.address = "127.0.0.1",
            .uses_https = listener == "HTTPS",
            .port = std::stoi(variables_.at("WINRM_" + listener + "_PORT")),
            .login = login,
            .user = variables_.at("WINRM_USER"),
            .password = variables_.at("WINRM_PASSWORD"),
            .ca_file = folder() / "ca.pem"};
  }

  /// Causes one of the faults that the script lists.
  void order(const std::string& name, const std::string& text = "") const {
    write_file(folder() / name, text);
  }

  /// How often the log has this line, such as "Create" or "Receive timed-out".
  std::ptrdiff_t count(const std::string& line) const {
    return std::ranges::count(split(read_file(folder() / "log"), '\n'), line);
  }

 private:
  pid_t pid_ = 0;
  Descriptor lifeline_;
  Environment variables_;
};

}  // namespace drover::test
