#include "agent/uniter/hook_run.hpp"

#include "agent/tools/toolbox.hpp"

namespace drover::agent {
namespace {

void add_hook_variables(Environment& environment, const Hook& hook, const std::string& unit) {
  environment["JUJU_HOOK_NAME"] = hook.name();
  environment["JUJU_DISPATCH_PATH"] = "hooks/" + hook.name();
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
  if (context.hook()) add_hook_variables(environment, *context.hook(), context.unit());
  return environment;
}

/// Turns one of a hook's outputs into log records, a line each.
class LineLogger {
 public:
  LineLogger(HookContext& context, wire::LogLevel level) : context_(context), level_(level) {}

  void take(std::string_view bytes) {
    constexpr std::size_t longest_line = std::size_t{16} * 1024;
    for (const char byte : bytes) {
      if (byte != '\n') line_ += byte;
      if (byte == '\n' || line_.size() >= longest_line) end_line();
    }
  }

  void end_line() {
    if (line_.ends_with('\r')) line_.pop_back();
    if (!line_.empty()) context_.log(level_, context_.hook().value().name(), line_);
    line_.clear();
  }

 private:
  HookContext& context_;
  wire::LogLevel level_;
  std::string line_;
};

}  // namespace

Launch launch_in(HookContext& context) {
  return {.unit = context.unit(),
          .hook = context.hook() ? context.hook()->name() : "",
          .environment = environment_of(context),
          .tools = tools_for(context)};
}

Task<bool> run_hook_process(Station& station, HookContext& context) {
  LineLogger output(context, wire::LogLevel::debug);
  LineLogger error(context, wire::LogLevel::warning);
  Launch launch = launch_in(context);
  const std::string name = launch.hook;
  launch.streams = {.output = [&](std::string_view bytes) { output.take(bytes); },
                    .error = [&](std::string_view bytes) { error.take(bytes); }};

  auto status = co_await async::attempt(station.host.run(std::move(launch)));
  output.end_line();
  error.end_line();
  if (!status.ok()) {
    context.log(wire::LogLevel::error, name, status.error().message());
  } else if (status.value() != 0) {
    context.log(wire::LogLevel::error, name,
                fmt::format("the hook ended with status {}", status.value()));
  }
  co_return status.ok() && status.value() == 0;
}

}  // namespace drover::agent
