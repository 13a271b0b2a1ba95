// The Client facade's methods that change nothing in the model.

#include "charm/actions.hpp"
#include "controller/facades/facades.hpp"
#include "controller/views/settled.hpp"
#include "controller/views/status.hpp"
#include "controller/views/unit_view.hpp"
#include "controller/views/why.hpp"
#include "model/model_config.hpp"
#include "watch/by_name.hpp"

namespace drover::controller {
namespace {

using wire::client::Verdict;
using wire::client::WaitResult;

/// Above this, milliseconds would overflow the timers, and it is as good as for ever.
constexpr Duration longest_timeout = 24h * 365;

/// By each machine's name as an obstacle.
std::map<std::string, int> failure_counts_of_machines(const model::State& state) {
  std::map<std::string, int> counts;
  for (const auto& machine : state.records<model::Machine>(model::group::failed_machines)) {
    counts["machine " + machine->id] = machine->failures;
  }
  return counts;
}

Task<WaitResult> await_verdict(Host& host) {
  const std::map<std::string, int> at_first = failure_counts_of_machines(host.state());
  for (;;) {
    if (is_settled(host.scene())) co_return WaitResult{};
    std::vector<wire::client::Obstacle> failures = lasting_failures(host.scene());
    // The user may just have mended a pool or a quota, which only the next attempt can show.
    const std::map<std::string, int> by_now = failure_counts_of_machines(host.state());
    const auto is_news = [&](const wire::client::Obstacle& failure) {
      const std::string& name = failure.entity;
      return !at_first.contains(name) || !by_now.contains(name) ||
             by_now.at(name) != at_first.at(name);
    };
    if (std::ranges::any_of(failures, is_news)) {
      co_return WaitResult{Verdict::failed, std::move(failures)};
    }
    co_await host.stirred().wait();
  }
}

Task<WaitResult> wait_for_model(Session& session, std::optional<std::int64_t> timeout_ms) {
  Host& host = session.host();
  if (!timeout_ms) co_return co_await await_verdict(host);
  const Duration limit = std::clamp(Duration(*timeout_ms), 0ms, longest_timeout);
  auto verdict = co_await async::within(host.world().clock, limit, await_verdict(host));
  if (verdict) co_return std::move(*verdict);
  if (is_settled(host.scene())) co_return WaitResult{};
  co_return WaitResult{Verdict::timed_out, obstacles_in(host.scene())};
}

wire::WatchEvent watch_for_user(Session& session, const wire::WatchRequest& request) {
  Host& host = session.host();
  if (request.kind == "progress") return session.watchers().add(host.progress().follow());
  if (request.kind == wire::client::events_kind)
    return session.watchers().add(host.events().follow());
  // Charms hand each other passwords in their relations.
  if (request.kind == "relation-settings" && !session.admits_at(Level::write)) {
    throw api::permission_denied();
  }
  return session.watchers().add(watch::open_named(host.hub(), request, ""),
                                watch::watched_by(request));
}

wire::client::LogPage read_model_log(Session& session, const wire::client::ReadLog& request) {
  LogBook& book = session.host().log_book();
  wire::client::LogPage page{.records = book.read(request)};
  if (request.follow) page.watcher = session.watchers().add(book.follow(request)).watcher;
  return page;
}

wire::client::Settings settings_of(const charm::Options& options, const JsonObject& values) {
  wire::client::Settings settings;
  for (const auto& [name, option] : options) {
    const Json* value = values.if_contains(name);
    settings[name] = {.type = option.type,
                      .description = option.description,
                      .default_value = option.default_value,
                      .value = value != nullptr ? *value : option.default_value,
                      .is_set = value != nullptr};
  }
  return settings;
}

wire::client::Settings application_settings(Session& session, const std::string& application) {
  const charm::Options& options = session.state().charm_of(application).options;
  return settings_of(options, session.state().get<model::Config>(application).values);
}

wire::client::Settings model_settings(Session& session, Nothing /*item*/) {
  const auto& config = session.state().get<model::ModelConfig>(model::only);
  return settings_of(model::model_options(), config.values);
}

std::map<std::string, wire::client::Action> actions_of(Session& session,
                                                       const std::string& application) {
  std::map<std::string, wire::client::Action> actions;
  for (const auto& [name, action] : session.state().charm_of(application).actions) {
    actions[name] = {action.description, action.schema};
  }
  return actions;
}

Task<wire::ExecResult> run_on_target(Session& session, wire::client::Exec request) {
  Host& host = session.host();
  wire::ExecCommand& command = request.command;
  if (command.kind == wire::CommandKind::action) {
    const charm::Metadata& charm =
        host.state().charm_of(host.state().get<model::Unit>(request.target));
    command.parameters = charm::checked_parameters(charm, command.command, command.parameters);
  } else if (command.kind == wire::CommandKind::shell &&
             request.target.find('/') != std::string::npos) {
    host.state().get<model::Unit>(request.target);
  } else {
    host.state().get<model::Machine>(request.target);
  }

  const Duration limit = std::clamp(Duration(command.timeout_ms), 0ms, longest_timeout);
  command.id = host.world().random.token();
  command.timeout_ms = limit.count();
  Task<wire::ExecResult> run = host.commands().run(request.target, command);
  if (limit == 0ms) co_return co_await std::move(run);

  // The agent keeps the time itself, and then has output to give. This is for one that cannot.
  constexpr Duration grace = 2s;
  const auto result = co_await async::within(host.world().clock, limit + grace, std::move(run));
  co_return result.value_or(wire::ExecResult{.id = command.id, .code = 1, .timed_out = true});
}

}  // namespace

void add_client_queries(Facades& facades) {
  add_for_user(facades, Level::read, wire::client::status, [](Session& session, Nothing /*item*/) {
    const provider::Provider& provider = session.host().provider();
    return status_of(session.host().scene(), provider.caveat(), provider.guard());
  });
  add_for_user(facades, Level::read, wire::client::watch, watch_for_user);
  add_for_user(facades, Level::read, wire::client::wait, wait_for_model);
  add_for_user(facades, Level::read, wire::client::read_log, read_model_log);
  add_for_user(facades, Level::read, wire::client::model_config, model_settings);
  add_for_user(facades, Level::read, wire::client::config, application_settings);
  add_for_user(facades, Level::read, wire::client::has_charm,
               [](Session& session, const std::string& id) {
                 return session.state().find<model::Charm>(id) != nullptr;
               });
  add_for_user(facades, Level::write, wire::client::exec, run_on_target);
  add_for_user(facades, Level::read, wire::client::actions, actions_of);
  add_for_user(facades, Level::read, wire::client::check_constraints,
               [](Session& session, const wire::Constraints& constraints) {
                 session.host().provider().check_constraints(constraints);
               });
  add_for_user(facades, Level::write, wire::client::relations_of,
               [](Session& session, const std::string& unit) {
                 return relation_contents_of(session.state(), unit);
               });
  add_for_user(facades, Level::read, wire::client::why,
               [](Session& session, const std::string& entity) {
                 const Scene scene = session.host().scene();
                 return entity.empty() ? obstacles_in(scene) : explain(scene, entity);
               });
  add_for_user(facades, Level::read, wire::client::history,
               [](Session& session, const wire::client::ReadHistory& request) {
                 return session.host().history().read(request);
               });
}

}  // namespace drover::controller
