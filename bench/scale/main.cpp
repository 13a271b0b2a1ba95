// The load program. bench/scale/run starts it, and docs/performance.md has the method.

#include "async/loop.hpp"
#include "scale/controller.hpp"
#include "scale/scenario.hpp"

namespace drover::scale {
namespace {

Task<void> task_for(const std::vector<std::string>& words) {
  const controller::Home home = controller::Home::from_environment();
  if (words == std::vector<std::string>{"controller"}) return serve_as_controller(home);
  if (words.size() != 5) {
    throw Error(ErrorKind::invalid, "usage: drover-load DROVER CHARMS STORE MACHINES IDLE-TIME");
  }
  return measure(home, {.drover = words[0],
                        .charms = words[1],
                        .store = words[2],
                        .machines = std::stoul(words[3]),
                        .idle_time = parse_duration(words[4])});
}

}  // namespace
}  // namespace drover::scale

int main(int argc, char** argv) {
  try {
    drover::async::Loop loop;
    loop.run(drover::scale::task_for({argv + 1, argv + argc}));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "drover-load: %s\n", error.what());
    return 1;
  }
}
