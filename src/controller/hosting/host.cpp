#include "controller/hosting/host.hpp"

#include "async/worker.hpp"
#include "base/log.hpp"
#include "controller/ownership/tenure.hpp"
#include "controller/views/news.hpp"
#include "controller/views/parties.hpp"
#include "controller/views/status.hpp"

namespace drover::controller {
namespace {

fs::path log_path(const Surroundings& world, const std::string& uuid, const char* ending) {
  return world.log_folder.empty() ? fs::path() : world.log_folder / (uuid + ending);
}

template <typename Record>
const Record* ended_by(const model::Change& change) {
  const auto* delta = std::get_if<model::Delta<Record>>(&change);
  if (!delta || (delta->after && delta->after->life != wire::Life::dead)) return nullptr;
  return &delta->latest();
}

}  // namespace

void erase_logs_of(const Surroundings& world, const std::string& model_uuid) {
  LogBook(log_path(world, model_uuid, ".log")).erase();
  History(log_path(world, model_uuid, ".history")).erase();
}

Host::Host(const Surroundings& surroundings, std::unique_ptr<model::Model> model,
           std::shared_ptr<Tenure> tenure)
    : world_(surroundings),
      tenure_(std::move(tenure)),
      model_(std::move(model)),
      hub_(state()),
      provider_(world_.open_provider(state().info().uuid)),
      log_book_(log_path(world_, state().info().uuid, ".log")),
      history_(log_path(world_, state().info().uuid, ".history")),
      began_(world_.clock.elapsed()) {
  hub_.ledger().on_change = [this](const std::string& party) { on_party_change(party); };
  hub_.ledger().on_activity = [this](const std::string& party) { events_.note_party(party); };
}

Host::~Host() {
  hub_.ledger().on_change = nullptr;
  hub_.ledger().on_activity = nullptr;
}

store::Store& Host::store() const {
  return tenure_ ? *tenure_ : world_.store;
}

Scene Host::scene() const {
  return {state(),
          hub_.ledger(),
          party_since_,
          troubles_,
          [this](const std::string& unit) {
            const auto activity = activities_.find(party::uniter(unit));
            return activity == activities_.end() ? "" : activity->second.output;
          },
          upgrade_.note()};
}

wire::AgentConfig Host::agent_config(const std::string& machine, const std::string& secret) const {
  return {.model_uuid = state().info().uuid,
          .model_name = state().info().name,
          .machine = machine,
          .secret = secret,
          .controller = world_.address,
          .ca_certificate = world_.ca_certificate,
          .peers = peers()};
}

std::vector<std::string> Host::peers() const {
  return tenure_ ? tenure_->peers() : std::vector<std::string>();
}

Task<void> Host::run(Task<void> body) {
  const auto end = [this] {
    ended_ = true;
    has_ended_.notify();
    const Error reason(ErrorKind::disconnected, "the controller has stopped serving model '{}'",
                       state().info().name);
    events_.end_readers(reason);
    hub_.close(reason);
  };
  try {
    co_await async::race(model_->run([this](const auto& changes) { on_changes(changes); }),
                         async::race(events_.run(), std::move(body)));
  } catch (...) {
    end();
    throw;
  }
  end();
}

Task<void> Host::until_ended() {
  while (!ended_) co_await has_ended_.wait();
}

Task<void> Host::change(Cause cause, model::Model::Rule rule) {
  co_await model_->change([&](model::Draft& draft) {
    rule(draft);
    causes_.note(draft.changes(), cause);
  });
}

void Host::begin_activity(const wire::uniter::SetActivity& request) {
  const std::string& unit = request.unit;
  hub_.ledger().set_activity(party::uniter(unit), request.activity);
  announce(unit, request.activity);
  const Cause cause = request.hook_kind.empty() ? Cause() : causes_.behind(request);
  activities_[party::uniter(unit)] = {.unit = unit,
                                      .cause = cause.leading_to(unit + " " + request.activity)};
}

Cause Host::activity_of(const std::string& unit) const {
  const auto activity = activities_.find(party::uniter(unit));
  return activity == activities_.end() ? Cause{{unit + " running a hook"}} : activity->second.cause;
}

void Host::finish_hook(wire::HookRun run) {
  run.causes = activity_of(run.unit).chain;
  run.causes.erase(run.causes.begin());
  history_.add(run);
  hook_tally_.count(run);
  events_.tell(run);
}

Duration Host::lease_start(const std::string& application) const {
  return leases_.contains(application) ? leases_.at(application) : began_;
}

void Host::renew_lease(const std::string& application) {
  if (tenure_) tenure_->check();
  leases_[application] = world_.clock.elapsed();
}

void Host::take_log(const std::vector<wire::LogRecord>& records) {
  constexpr std::size_t output_kept = 2048;
  log_book_.append(records);
  for (const wire::LogRecord& record : records) {
    const auto activity = activities_.find(party::uniter(record.entity));
    if (activity == activities_.end() || record.source == wire::agent_log_source) continue;
    std::string& output = activity->second.output;
    output = wire::last_lines(output + record.message + '\n', output_kept);
  }
}

void Host::log(wire::LogLevel level, const std::string& worker, const std::string& message) {
  log_line(to_upper(name_of(level)),
           fmt::format("{} of {}: {}", worker, state().info().name, message));
  log_book_.append({{world_.clock.now(), "controller", level, worker, valid_utf8(message)}});
}

void Host::report_trouble(const std::string& worker, const Error& error) {
  troubles_[worker] = valid_utf8(error.message());
  events_.note_troubles();
  log(wire::LogLevel::error, worker, error.message());
}

EventStream::Subject Host::subject_of_events() {
  return {
      .world = world_,
      .state = state(),
      .scene = [this] { return scene(); },
      .outline = [this] { return outline_of(scene(), provider_->caveat(), provider_->guard()); },
      .newest_hooks = [this](std::size_t count) { return history_.read({.last = count}); }};
}

void Host::on_changes(const std::vector<model::Change>& changes) {
  hub_.publish(changes);
  events_.note(changes);
  for (const model::Change& change : changes) {
    if (const auto news = news_of(change)) announce(news->entity, news->text);
    dismiss_parties_of(change);
    if (const auto* application = ended_by<model::Application>(change)) {
      hook_tally_.by_application.erase(application->name);
    }
  }
  stirred_.notify();
}

void Host::on_party_change(const std::string& party) {
  party_since_[party] = world_.clock.now();
  events_.note_party(party);
  stirred_.notify();
  const watch::Ledger::Standing standing = hub_.ledger().standing(party);
  if (const std::optional<std::string> machine = party::machine_of_machiner(party)) {
    suspects_.erase(*machine);
    if (standing == watch::Ledger::Standing::absent) suspects_.insert(*machine);
  }
  if (standing == watch::Ledger::Standing::busy) return;
  const auto activity = activities_.extract(party);
  if (standing != watch::Ledger::Standing::idle) return;
  if (troubles_.erase(party) > 0) events_.note_troubles();
  if (!activity || !activity.mapped().is_last_news) return;
  const auto report = state().find<model::Report>(activity.mapped().unit);
  if (report && !report->failure) announce(report->unit, status_line(*report));
}

/// What is dead has no worker, so the model cannot count as settled until it is removed.
void Host::dismiss_parties_of(const model::Change& change) {
  const auto dismiss = [&](const std::string& party, const std::string& entity) {
    hub_.ledger().dismiss(party, Error(ErrorKind::terminate, "{} is dead", entity));
    party_since_.erase(party);
  };
  if (const auto* unit = ended_by<model::Unit>(change)) {
    dismiss(party::uniter(unit->name), unit->name);
    commands_.forget(unit->name);
  }
  if (const auto* machine = ended_by<model::Machine>(change)) {
    dismiss(party::machiner(machine->id), "machine " + machine->id);
    dismiss(party::deployer(machine->id), "machine " + machine->id);
    commands_.forget(machine->id);
    upgrade_.forget(machine->id);
  }
}

void Host::announce(const std::string& entity, const std::string& text) {
  const auto activity = activities_.find(party::uniter(entity));
  if (activity != activities_.end()) activity->second.is_last_news = false;
  wire::client::Progress line{world_.clock.now(), entity, text};
  events_.tell(line);
  progress_.send(std::move(line));
}

}  // namespace drover::controller
