#include "base/capture.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.hpp"

namespace drover {

Captured capture_output(const Command& command, StandardFiles files) {
  Pipe output = make_pipe();
  files.output = output.write.get();
  const pid_t pid = start_process(command, files);
  output.write = {};
  std::string text = read_to_end(output.read.get());
  return {reap_process(pid), std::move(text)};
}

Descriptor memory_file(std::string_view bytes) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (!file) throw errno_error("make a file in memory");
  write_all(file.get(), bytes);
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

}  // namespace drover
