#include "agent/system/leftovers.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::agent {
namespace {

/// A number alone proves nothing, since it may have been given out again.
bool is_leftover(const fs::path& process, pid_t group, const std::string& secret) {
  const std::optional<long long> pid = parse_integer(process.filename().string());
  if (!pid || getpgid(static_cast<pid_t>(*pid)) != group) return false;
  try {
    return read_file(process / "environ").find(secret) != std::string::npos;
  } catch (const Error&) {
    return false;  // It has ended, or is another user's.
  }
}

}  // namespace

RunningMark::RunningMark(fs::path path, const std::string& secret)
    : path_(std::move(path)), file_(open_file(path_, O_WRONLY | O_CREAT | O_TRUNC)) {
  write_all(file_.get(), secret);
}

RunningMark::~RunningMark() {
  unlink(path_.c_str());
}

bool RunningMark::sign_as_child() const {
  const pid_t group = getpid();
  return write(file_.get(), &group, sizeof group) == sizeof group;
}

void kill_leftovers(const fs::path& mark) {
  constexpr std::size_t secret_size = 32;
  if (!fs::exists(mark)) return;
  const std::string content = read_file(mark);
  pid_t group = 0;
  if (content.size() == secret_size + sizeof group) {
    std::memcpy(&group, &content[secret_size], sizeof group);
    for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
      if (is_leftover(process.path(), group, content.substr(0, secret_size))) kill(-group, SIGKILL);
    }
  }
  fs::remove(mark);
}

}  // namespace drover::agent
