#include "cli/playbooks/model_sources.hpp"

#include <future>

#include "async/loop.hpp"
#include "base/digest.hpp"
#include "cli/calls/agent_line.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/remote_words.hpp"
#include "cli/playbooks/model_hosts.hpp"
#include "inventory/graph.hpp"
#include "play/assignment/route.hpp"

namespace drover::cli {
namespace {

struct ModelAsSeen {
  wire::ModelStatus status;
  wire::client::AllMachineDetails details;
};

Task<void> look_at_model(Invocation& call, std::string name, ModelAsSeen& seen) {
  auto model = co_await async::attempt(connect_to_model(call, name));
  if (model.failed_with(ErrorKind::not_found)) {
    Connection controller = co_await connect_to_controller(call);
    const wire::controller::Overview overview = co_await controller.overview();
    std::vector<std::string> known;
    known.reserve(overview.models.size());
    for (const auto& other : overview.models) known.push_back(other.name);
    throw Error(ErrorKind::not_found, "there is no model '{}'", name)
        .with_hint("the controller has {}", known.empty() ? "none" : join(known, ", "));
  }
  seen.status = co_await model.value().status();
  seen.details = co_await model.value().call(wire::client::machine_details, true);
}

/// An inventory is read by plain functions, and a thread has only one loop.
ModelAsSeen look_from_own_thread(const Invocation& call, const std::string& name) {
  ModelAsSeen seen;
  std::async(std::launch::async, [&] {
    async::Loop loop;
    async::SystemClock clock;
    async::Worker tasks;
    Invocation own{.home = call.home,
                   .console = call.console,
                   .clock = clock,
                   .tasks = tasks,
                   .typed = call.typed};
    loop.run(tasks.run(look_at_model(own, name, seen)));
  }).get();
  return seen;
}

play::AgentDoor door_to_machine(std::shared_ptr<AgentLine> line, const std::string& machine,
                                const std::string& agent_user) {
  const auto open = [line = std::move(line), machine, agent_user](
                        const std::string& user, const std::string& script, bool may_linger) {
    // It starts where, and with what, sshd would start it.
    const std::string as_at_login = fmt::format(
        "export HOME=~ SHELL USER={0} LOGNAME={0}; cd 2>/dev/null; {1}", shell_quote(user), script);
    RemoteLogin login(machine);
    if (user != agent_user) login.user = user;
    return line->converse(machine, login.wrap(as_at_login), may_linger);
  };
  return {.user = agent_user, .open = open};
}

}  // namespace

void ModelSources::read(const std::string& reference, inventory::Graph& graph) {
  // Until they name a model, the commands for playbooks need no home and have none.
  call_.home = controller::Home::from_environment();
  const std::string name = reference.empty() ? chosen_model(call_) : model_name_in(reference);
  const ModelAsSeen seen = look_from_own_thread(call_, name);
  for (const auto& [machine, details] : seen.details) {
    if (!details.inventory) continue;
    for (const auto& [vault, plain] : details.inventory->vaults) {
      loader_.vault()->revealed().add(from_base64(plain));
    }
  }

  std::shared_ptr<AgentLine>& line = lines_[name];
  if (!line) line = std::make_shared<AgentLine>(call_, name);
  const std::string agent_user =
      seen.status.provider == "plain" ? play::tasks::own_user_name() : "root";
  const ModelHosts model = hosts_of_model(seen.status, seen.details);
  for (const ModelHost& host : model.hosts) {
    graph.set_host_variables(graph.add_host(host.name), host.variables);
    doors_[host.name] = door_to_machine(line, host.machine, agent_user);
  }
  for (const auto& [group, hosts] : model.groups) {
    const inventory::Id id = graph.add_group(group);
    for (const std::string& host : hosts) graph.add_member(id, graph.add_host(host));
  }
}

const play::AgentDoor* ModelSources::door_of(const std::string& host) const {
  // `-c ssh` asks for ssh itself.
  const auto found = call_.arguments.has("connection") ? doors_.end() : doors_.find(host);
  return found == doors_.end() ? nullptr : &found->second;
}

Task<void> ModelSources::take_leave() {
  for (const auto& [model, line] : lines_) {
    co_await async::within(call_.clock, 5s, line->until_quiet());
  }
}

}  // namespace drover::cli
