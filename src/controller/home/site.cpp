#include "controller/home/site.hpp"

#include "base/kernel.hpp"
#include "base/process.hpp"

namespace drover::controller {

fs::path libexec_folder() {
  return own_program().parent_path().parent_path() / "libexec/drover";
}

provider::Site site_of(const Home& home, async::Clock& clock, store::Store* shared) {
  const utsname host = kernel_names();
  return {.clock = clock,
          .home = home.root(),
          .machines_folder = home.machines_folder(),
          .agent_program = libexec_folder() / host.machine / "drover-agent",
          .options = home.settings().value().provider_options,
          .shared = shared};
}

}  // namespace drover::controller
