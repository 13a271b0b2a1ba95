#include "controller/models/catalogue.hpp"

#include "controller/workers/firewall_rules.hpp"
#include "controller/workers/workers.hpp"
#include "model/layout.hpp"
#include "model/model_config.hpp"
#include "watch/kinds.hpp"
#include "wire/names.hpp"

namespace drover::controller {
namespace {

Task<void> until_model_is_dead(Host& host) {
  const auto info = watch::entity(host.hub(), model::path_of<model::Info>(model::only), "");
  while (host.state().info().life != wire::Life::dead) co_await info->next();
}

}  // namespace

Catalogue::Catalogue(const Surroundings& surroundings)
    : world_(surroundings), runner_(surroundings.clock, {}) {}

Task<void> Catalogue::run(std::function<void()> on_ready) {
  return runner_.run(follow_store(std::move(on_ready)));
}

Task<void> Catalogue::follow_store(std::function<void()> on_ready) {
  const std::string prefix(model::catalogue_prefix);
  for (bool first = true;; first = false) {
    const store::Listing listing = co_await world_.store.list(prefix, store::Detail::with_values);
    take_listing(listing);
    if (first) on_ready();
    co_await world_.store.changes(prefix, listing.revision);
  }
}

void Catalogue::take_listing(const store::Listing& listing) {
  std::map<std::string, Entry> listed;
  for (const store::Entry& stored : listing.entries) {
    const std::string name = stored.key.substr(model::catalogue_prefix.size());
    const auto known = entries_.find(name);
    if (known != entries_.end() && known->second.uuid == stored.value) {
      listed.insert(entries_.extract(known));
      continue;
    }
    listed[name].uuid = stored.value;
    runner_.start(fmt::format("model {} ({})", name, stored.value),
                  [this, name, uuid = stored.value] { return keep_hosted(name, uuid); });
  }
  entries_ = std::move(listed);
  changed_.notify();
}

/// Keeps the reason for a failure, for whoever asks for the model before the next try.
Task<void> Catalogue::keep_hosted(std::string name, std::string uuid) {
  if (name_of(uuid) != name) co_return;
  auto outcome = co_await async::attempt(host_until_dead(name, uuid));
  if (outcome.ok() || name_of(uuid) != name) co_return;
  entries_.at(name) = {.uuid = uuid, .failure = outcome.error()};
  changed_.notify();
  outcome.value();
}

Task<void> Catalogue::host_until_dead(std::string name, std::string uuid) {
  const auto host = std::make_shared<Host>(
      world_, co_await model::Model::open(world_.store, world_.clock, world_.random, uuid));
  const model::Info info = host->state().info();
  if (info.life != wire::Life::dead) {
    entries_.at(name) = {.uuid = uuid, .host = host};
    changed_.notify();
    co_await host->run(async::race(run_workers(*host), until_model_is_dead(*host)));
    entries_.at(name).host = nullptr;
  }
  co_await host->provider().destroy();
  host->log_book().erase();
  host->history().erase();
  co_await model::delete_model(world_.store, info);
}

Task<std::shared_ptr<Host>> Catalogue::find(std::string name) {
  for (;;) {
    const auto found = entries_.find(name);
    if (found == entries_.end()) {
      throw Error(ErrorKind::not_found, "model '{}' not found", name)
          .with_nearest(name, keys_of(entries_));
    }
    if (found->second.host) co_return found->second.host;
    if (const std::optional<Error>& failure = found->second.failure) {
      throw Error(ErrorKind::failed, "model '{}' is not running: {}", name, failure->message())
          .with_hint("the controller keeps trying, and its log has each attempt");
    }
    co_await changed_.wait();
  }
}

std::optional<std::string> Catalogue::name_of(const std::string& uuid) const {
  for (const auto& [name, entry] : entries_) {
    if (entry.uuid == uuid) return name;
  }
  return std::nullopt;
}

Task<std::vector<std::shared_ptr<Host>>> Catalogue::hosts() {
  std::vector<std::shared_ptr<Host>> loaded;
  for (const std::string& name : keys_of(entries_)) {
    auto host = co_await async::attempt(find(name));
    if (host.ok()) loaded.push_back(host.value());
  }
  co_return loaded;
}

Task<std::shared_ptr<Host>> Catalogue::add(wire::controller::AddModel request) {
  wire::check_model_name(request.name);
  const JsonObject config = model::changed_model_config({}, request.config);
  const std::string uuid = world_.random.uuid();
  check_firewall_choice(config, world_.open_provider(uuid)->guard());
  co_await model::create_model(
      world_.store, {.name = request.name, .uuid = uuid, .provider = world_.provider_name},
      {config, config});
  while (!name_of(uuid)) co_await changed_.wait();
  co_return co_await find(request.name);
}

Task<void> Catalogue::await_removal(std::string name) {
  if (!entries_.contains(name)) co_return;
  const std::string uuid = entries_.at(name).uuid;
  while (name_of(uuid)) co_await changed_.wait();
}

}  // namespace drover::controller
