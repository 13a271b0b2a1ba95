#include "agent/uniter/hook_run.hpp"

#include "agent/station/commands.hpp"
#include "agent/tools/toolbox.hpp"
#include "agent/uniter/line_logger.hpp"

namespace drover::agent {
namespace {

void add_action_variables(Environment& environment, const wire::ExecCommand& action) {
  environment["JUJU_DISPATCH_PATH"] = "actions/" + action.command;
  environment["JUJU_ACTION_NAME"] = action.command;
  environment["JUJU_ACTION_UUID"] = action.id;
  environment["JUJU_ACTION_TAG"] = "action-" + action.id;
}

void add_hook_variables(Environment& environment, const Hook& hook, const HookContext& context) {
  const std::string& unit = context.unit();
  environment["JUJU_HOOK_NAME"] = hook.name();
  environment["JUJU_DISPATCH_PATH"] = "hooks/" + hook.name();
  if (!hook.storage.empty()) {
    const auto storage = context.remote().view.storage.find(hook.storage);
    const bool is_known = storage != context.remote().view.storage.end();
    environment["JUJU_STORAGE_ID"] = hook.storage;
    environment["JUJU_STORAGE_KIND"] = "filesystem";
    environment["JUJU_STORAGE_LOCATION"] =
        context.station().host.storage_path(hook.storage, is_known ? storage->second.location : "");
  }
  if (hook.secret) {
    environment["JUJU_SECRET_ID"] = "secret:" + hook.secret->id;
    environment["JUJU_SECRET_LABEL"] = hook.secret->label;
    if (hook.kind == HookKind::secret_remove || hook.kind == HookKind::secret_expired) {
      environment["JUJU_SECRET_REVISION"] = std::to_string(hook.secret->revision);
    }
  }
  if (!hook.relation) return;
  environment["JUJU_RELATION"] = hook.relation->endpoint;
  environment["JUJU_RELATION_ID"] = hook.relation->label();
  environment["JUJU_REMOTE_APP"] = hook.relation->remote_application;
  environment["JUJU_REMOTE_UNIT"] = hook.remote_unit;
  if (hook.kind == HookKind::relation_departed) {
    environment["JUJU_DEPARTING_UNIT"] = hook.self_departs ? unit : hook.remote_unit;
  }
}

Environment environment_of(const HookContext& context) {
  const wire::AgentConfig& agent = context.station().config;
  Environment environment{{"JUJU_UNIT_NAME", context.unit()},
                          {"JUJU_MODEL_NAME", agent.model_name},
                          {"JUJU_MODEL_UUID", agent.model_uuid},
                          {"JUJU_VERSION", wire::juju_version},
                          {"JUJU_HOOK_NAME", ""},
                          {"JUJU_MACHINE_ID", agent.machine},
                          {"JUJU_PRINCIPAL_UNIT", context.remote().view.principal},
                          {"JUJU_AVAILABILITY_ZONE", ""},
                          {"JUJU_API_ADDRESSES", agent.controller},
                          {"LANG", "C.UTF-8"},
                          {"DEBIAN_FRONTEND", "noninteractive"}};
  for (const std::string kind : {"http", "https", "ftp", "no"}) {
    const Json* proxy = context.remote().model_config.if_contains("juju-" + kind + "-proxy");
    environment["JUJU_CHARM_" + to_upper(kind) + "_PROXY"] =
        proxy == nullptr ? "" : from_json<std::string>(*proxy);
  }
  if (!agent.owns_system) environment["DROVER_SHARED_HOST"] = "1";
  if (context.hook()) add_hook_variables(environment, *context.hook(), context);
  if (context.action) add_action_variables(environment, context.action->command);
  return environment;
}

Task<int> attach_and_run(Station& station, const HookContext& context, Launch launch) {
  const Hook& hook = context.hook().value();
  const auto storage = context.remote().view.storage.find(hook.storage);
  if (hook.kind == HookKind::storage_attached && storage != context.remote().view.storage.end()) {
    station.host.attach_storage(storage->first, storage->second);
  }
  if (!station.host.has_hook(launch.unit, launch.hook)) co_return 0;
  co_return co_await run_in_turn(station, std::move(launch));
}

}  // namespace

Launch launch_in(HookContext& context) {
  const std::string hook = context.hook() ? context.hook()->name() : "";
  return {.unit = context.unit(),
          .hook = context.action ? context.action->command.command : hook,
          .is_action = context.action.has_value(),
          .environment = environment_of(context),
          .tools = tools_for(context)};
}

Task<std::optional<int>> run_hook_process(Station& station, HookContext& context) {
  LineLogger output(context, wire::LogLevel::debug);
  LineLogger error(context, wire::LogLevel::warning);
  Launch launch = launch_in(context);
  const std::string name = launch.hook;
  launch.streams = {.output = [&](std::string_view bytes) { output.take(bytes); },
                    .error = [&](std::string_view bytes) { error.take(bytes); }};

  auto status = co_await async::attempt(attach_and_run(station, context, std::move(launch)));
  output.finish();
  error.finish();
  if (context.reboot == Reboot::now) co_return std::nullopt;
  if (!status.ok()) {
    context.log(wire::LogLevel::error, name, status.error().message());
  } else if (status.value() != 0) {
    context.log(wire::LogLevel::error, name,
                fmt::format("the hook ended with status {}", status.value()));
  }
  if (status.failed_with(ErrorKind::interrupted)) co_return std::nullopt;
  constexpr int cannot_run = 126;
  co_return status.ok() ? status.value() : cannot_run;
}

}  // namespace drover::agent
