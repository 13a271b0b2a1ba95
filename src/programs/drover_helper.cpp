#include <unistd.h>

#include "base/error.hpp"
#include "modules/serve/server.hpp"

/// `drover-helper MARK SCRATCH` says that it is ready, and where it is, and then serves.
int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv, argv + argc);
    if (words.size() != 3) {
      fmt::print(stderr, "drover starts this program itself, on the hosts of a playbook\n");
      return 2;
    }
    drover::write_all(STDOUT_FILENO, fmt::format("{} ready {}\n", words[1], words[0]));
    drover::modules::serve_frames(words[2]);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "drover-helper: {}\n", error.what());
    return 1;
  }
}
