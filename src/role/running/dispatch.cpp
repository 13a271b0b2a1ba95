#include "role/running/dispatch.hpp"

#include <unistd.h>

#include <cstdlib>

#include "async/loop.hpp"
#include "role/running/action.hpp"
#include "role/running/keeper.hpp"
#include "role/running/tools.hpp"

namespace drover::role {
namespace {

/// Roles count on what a login sets, and a service such as the agent has none of it.
void add_login_variables() {
  if (geteuid() != 0) return;
  for (const auto& [name, value] :
       {std::pair{"HOME", "/root"}, {"USER", "root"}, {"LOGNAME", "root"}})
    setenv(name, value, 0);
}

Task<int> answer_call(Installed charm, Environment environment) {
  if (environment.contains("JUJU_ACTION_NAME")) {
    co_await run_action(charm, environment.at("JUJU_ACTION_NAME"));
    co_return 0;
  }
  const std::string hook = environment["JUJU_HOOK_NAME"];
  if (hook == "secret-remove") {
    ask_tool({.tool = "secret-remove",
              .flags = {{"revision", environment["JUJU_SECRET_REVISION"]}},
              .operands = {environment["JUJU_SECRET_ID"]}});
    co_return 0;
  }
  Keeper keeper(charm);
  const std::optional<Mishap> mishap = co_await keeper.answer(hook);
  if (mishap) report_mishap(*mishap);
  co_return mishap ? 1 : 0;
}

}  // namespace

int dispatch() {
  try {
    add_login_variables();
    async::Loop loop;
    return loop.run(answer_call(Installed::find(), current_environment()));
  } catch (const std::exception&) {
    write_all(STDERR_FILENO, to_error(std::current_exception()).render());
    return 1;
  }
}

}  // namespace drover::role
