#include "watch/hub.hpp"

namespace drover::watch {
namespace {

std::set<std::string> topics_of(const model::Change& change) {
  std::set<std::string> topics{model::path_of(change)};
  const auto add_groups = [&](const auto& delta) {
    for (const auto& record : {delta.before, delta.after}) {
      if (!record) continue;
      for (std::string& name : model::group::containing(*record)) topics.insert(std::move(name));
    }
  };
  std::visit(add_groups, change);
  return topics;
}

}  // namespace

Hub::~Hub() {
  close(Error(ErrorKind::internal, "a watcher in use ended for no reason")
            .with_hint("this is a bug in drover"));
}

void Hub::publish(const std::vector<model::Change>& changes) {
  for (const model::Change& change : changes) {
    for (const std::string& topic : topics_of(change)) {
      const auto subscribers = topics_.find(topic);
      if (subscribers == topics_.end()) continue;
      for (Subscriber* subscriber : subscribers->second) subscriber->hear(change);
    }
  }
}

void Hub::close(const Error& reason) {
  if (!closed_) closed_ = reason;
  while (!topics_.empty()) {
    Subscriber* subscriber = topics_.begin()->second.front();
    subscriber->end(reason);
    subscriber->leave();
  }
}

Subscriber::Subscriber(Hub& hub, const std::vector<std::string>& topics, const std::string& party)
    : hub_(&hub), duty_(hub.ledger_, party, *this) {
  if (hub.closed_) {
    end(*hub.closed_);
    leave();
    return;
  }
  places_.reserve(topics.size());
  for (const std::string& name : topics) {
    auto& topic = *hub.topics_.try_emplace(name).first;
    places_.emplace_back(&topic, topic.second.insert(topic.second.end(), this));
  }
}

void Subscriber::acknowledge() {
  owes_work_ = false;
  duty_.acknowledge(has_event());
}

void Subscriber::note_delivery() {
  owes_work_ = true;
  duty_.set_busy(true);
}

void Subscriber::hear(const model::Change& change) {
  absorb(change);
  // A change can also cancel a pending event out.
  duty_.set_busy(owes_work_ || has_event());
  if (has_event()) wake();
}

void Subscriber::leave() {
  duty_.resign();
  for (const auto& [topic, place] : std::exchange(places_, {})) {
    auto& [name, subscribers] = *topic;
    subscribers.erase(place);
    if (subscribers.empty()) hub_->topics_.erase(hub_->topics_.find(name));
  }
}

}  // namespace drover::watch
