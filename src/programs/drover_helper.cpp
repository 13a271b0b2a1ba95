#include "base/error.hpp"
#include "modules/serve/server.hpp"

/// CMakeLists.txt links this in place of what PCRE2 asks of its compiler to machine code.
extern "C" int no_pcre2_jit() {
  return 0;
}

/// `drover-helper MARK SCRATCH`
int main(int argc, char** argv) {
  if (argc == 3) return drover::modules::serve_as_helper(argv[0], argv[1], argv[2]);
  fmt::print(stderr, "drover starts this program itself, on the hosts of a playbook\n");
  return 2;
}
