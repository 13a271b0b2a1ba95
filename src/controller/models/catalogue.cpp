#include "controller/models/catalogue.hpp"

#include "base/log.hpp"
#include "controller/models/summary.hpp"
#include "controller/ownership/following.hpp"
#include "controller/ownership/tenure.hpp"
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
    : world_(surroundings), runner_(surroundings.clock, {}) {
  if (world_.shares_store) owners_.emplace(world_, changed_);
}

Task<void> Catalogue::run(std::function<void()> on_ready) {
  return runner_.run(follow_store(std::move(on_ready)));
}

Task<void> Catalogue::follow_store(std::function<void()> on_ready) {
  bool is_first = true;
  const auto take = [&](const store::Listing& listing) {
    take_listing(listing);
    if (std::exchange(is_first, false)) on_ready();
  };
  const auto follow = [&]() -> Task<void> {
    // Without a lease it would turn every caller away.
    while (owners_ && !owners_->lease().is_held()) co_await changed_.wait();
    co_await follow_prefix(world_, std::string(model::catalogue_prefix), take);
  };
  co_await (owners_ ? async::race(owners_->run(), follow()) : follow());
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
  if (owners_) owners_->set_models(listing);
  changed_.notify();
}

bool Catalogue::is_listed(const std::string& name, const std::string& uuid) const {
  const auto found = entries_.find(name);
  return found != entries_.end() && found->second.uuid == uuid;
}

/// Another controller may have deleted the model meanwhile.
void Catalogue::update(const std::string& name, Entry entry) {
  if (!is_listed(name, entry.uuid)) return;
  entries_.at(name) = std::move(entry);
  changed_.notify();
}

/// Keeps the reason for a failure, for whoever asks for the model before the next try.
Task<void> Catalogue::keep_hosted(std::string name, std::string uuid) {
  if (!is_listed(name, uuid)) co_return;
  auto outcome = co_await async::attempt(owners_ ? host_whenever_owned(name, uuid)
                                                 : host_until_dead(name, uuid, nullptr));
  if (outcome.ok() || !is_listed(name, uuid)) co_return;
  update(name, {.uuid = uuid, .failure = outcome.error()});
  outcome.value();
}

Task<void> Catalogue::host_whenever_owned(std::string name, std::string uuid) {
  Owners& owners = owners_.value();
  while (is_listed(name, uuid)) {
    const std::optional<store::Condition> fence = owners.fence_of(uuid);
    if (!fence) {
      co_await changed_.wait();
      continue;
    }
    log_info("takes up model '{}'", name);
    const auto tenure = std::make_shared<Tenure>(world_, owners, uuid, *fence);
    auto ending = co_await async::attempt(
        async::race(tenure->until_over(), host_until_dead(name, uuid, tenure)));
    if (!ending.failed_with(ErrorKind::disconnected)) {
      ending.value();
      co_return co_await owners.forget(uuid);
    }
    log_warning("has stopped serving model '{}': {}", name, ending.error().message());
    update(name, {.uuid = uuid});
    co_await world_.clock.sleep(250ms);
  }
  erase_logs_of(world_, uuid);  // Those of any time at which it was this controller's.
}

Task<void> Catalogue::host_until_dead(std::string name, std::string uuid,
                                      std::shared_ptr<Tenure> tenure) {
  store::Store& store = tenure ? *tenure : world_.store;
  const auto host = std::make_shared<Host>(
      world_, co_await model::Model::open(store, world_.clock, world_.random, uuid), tenure);
  if (tenure) co_await host->provider().catch_up();
  const model::Info info = host->state().info();
  if (info.life != wire::Life::dead) {
    update(name, {.uuid = uuid, .host = host});
    co_await host->run(async::race(run_workers(*host), until_model_is_dead(*host)));
    update(name, {.uuid = uuid});
  }
  co_await host->provider().destroy();
  host->log_book().erase();
  host->history().erase();
  co_await model::delete_model(store, info);
}

Task<std::shared_ptr<Host>> Catalogue::find(std::string name) {
  for (;;) {
    if (const auto owner = co_await owner_elsewhere(name)) {
      throw Error(ErrorKind::disconnected, "model '{}' is with the controller at {}", name, *owner);
    }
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

Task<std::optional<std::string>> Catalogue::owner_elsewhere(std::string name) {
  while (owners_) {
    check_in_touch();
    if (!entries_.contains(name)) {
      // Another controller may have added it a moment ago.
      if (!co_await world_.store.get(std::string(model::catalogue_prefix) + name)) break;
      if (entries_.contains(name)) continue;
    } else if (const auto owner = owners_->address_of_owner(entries_.at(name).uuid)) {
      if (*owner == world_.address) break;
      co_return owner;
    }
    co_await changed_.wait();
  }
  co_return std::nullopt;
}

std::optional<std::vector<std::string>> Catalogue::peers() const {
  return owners_ ? std::optional(owners_->lease().peers()) : std::nullopt;
}

void Catalogue::check_in_touch() const {
  if (owners_) owners_->lease().check_held();
}

std::optional<std::string> Catalogue::name_of(const std::string& uuid) const {
  for (const auto& [name, entry] : entries_) {
    if (entry.uuid == uuid) return name;
  }
  return std::nullopt;
}

std::optional<std::string> Catalogue::uuid_of(const std::string& name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? std::nullopt : std::optional(found->second.uuid);
}

Task<std::vector<std::shared_ptr<Host>>> Catalogue::hosts() {
  std::vector<std::shared_ptr<Host>> loaded;
  for (const std::string& name : keys_of(entries_)) {
    auto host = co_await async::attempt(find(name));
    if (host.ok()) loaded.push_back(host.value());
  }
  co_return loaded;
}

Task<std::vector<wire::controller::ModelSummary>> Catalogue::summaries() {
  std::vector<wire::controller::ModelSummary> all;
  if (!owners_) {
    for (const auto& host : co_await hosts()) all.push_back(summary_of(host->state()));
    co_return all;
  }
  const store::Listing models =
      co_await world_.store.list(std::string(model::catalogue_prefix), store::Detail::with_values);
  for (const store::Entry& listed : models.entries) {
    if (auto summary = co_await shared_summary(listed.value)) all.push_back(std::move(*summary));
  }
  co_return all;
}

Task<std::optional<wire::controller::ModelSummary>> Catalogue::shared_summary(std::string uuid) {
  auto summary = co_await stored_summary(world_.store, uuid);
  if (summary) summary->controller = owners_.value().address_of_owner(uuid).value_or("");
  co_return summary;
}

Task<wire::controller::ModelSummary> Catalogue::add(wire::controller::AddModel request) {
  wire::check_model_name(request.name);
  const JsonObject config = model::changed_model_config({}, request.config);
  const std::string uuid = world_.random.uuid();
  check_firewall_choice(config, world_.open_provider(uuid)->guard());
  co_await model::create_model(
      world_.store, {.name = request.name, .uuid = uuid, .provider = world_.provider_name},
      {config, config});
  while (!name_of(uuid)) co_await changed_.wait();
  if (!owners_) co_return summary_of((co_await find(request.name))->state());
  co_await owner_elsewhere(request.name);
  if (auto summary = co_await shared_summary(uuid)) co_return std::move(*summary);
  throw Error(ErrorKind::not_found, "model '{}' was destroyed at once", request.name);
}

Task<void> Catalogue::await_removal(std::string name) {
  if (!entries_.contains(name)) co_return;
  const std::string uuid = entries_.at(name).uuid;
  while (name_of(uuid)) co_await changed_.wait();
}

}  // namespace drover::controller
