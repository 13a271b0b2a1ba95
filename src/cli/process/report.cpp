#include "cli/process/report.hpp"

#include "base/files.hpp"
#include "wire/envelope.hpp"

namespace drover::cli {

void send_report(int fd, const std::optional<Error>& error) {
  std::optional<wire::Fault> fault;
  if (error) fault = wire::Fault::of(*error);
  write_all(fd, encode(fault) + "\n");
}

bool receive_report(int fd) {
  std::string line;
  while (!line.ends_with('\n')) {
    const std::string more = read_some(fd);
    if (more.empty()) return false;
    line += more;
  }
  if (const auto fault = decode<std::optional<wire::Fault>>(line)) throw fault->error();
  return true;
}

}  // namespace drover::cli
