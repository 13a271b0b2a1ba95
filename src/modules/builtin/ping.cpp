#include "modules/builtin/catalog.hpp"

namespace drover::modules {
namespace {

void run_ping(Context& context) {
  const std::string& answer = context.args.text("data");
  if (answer == "crash") throw Error(ErrorKind::failed, "Task failed: Module failed: boom");
  context.result.set("ping", answer);
}

}  // namespace

Module ping_module() {
  return {.spec = {.options = {{.name = "data", .fallback = "pong"}}}, .run = run_ping};
}

}  // namespace drover::modules
