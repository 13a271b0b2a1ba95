#include "play/walk/handler_table.hpp"

#include <algorithm>

#include "data/python.hpp"
#include "jinja/templar.hpp"
#include "playbook/keywords.hpp"

namespace drover::play {
namespace {

/// A name in a role also answers to "role : name" and "namespace.collection.role : name".
bool answers_to(const playbook::TaskSpec& handler, const std::string& name,
                const std::string& notification) {
  if (name == notification) return true;
  if (!handler.role || !notification.ends_with(name)) return false;
  const playbook::Role& role = *handler.role->role;
  return notification == role.name + " : " + name ||
         notification == role.full_name() + " : " + name;
}

std::vector<std::string> topics_of(const playbook::TaskSpec& handler) {
  std::vector<std::string> topics;
  for (const data::Value& topic : playbook::as_items(handler.scope->keywords.get("listen"))) {
    topics.push_back(data::to_str(topic));
  }
  return topics;
}

}  // namespace

void HandlerTable::add(const playbook::HandlerGroup& group) {
  auto all = std::make_shared<playbook::Block>(*in_order_);
  std::vector<Entry> entries;
  for (const SharedTask& handler : group) {
    all->body.emplace_back(handler);
    Entry& entry = entries.emplace_back(Entry{.handler = handler, .name = std::nullopt});
    if (data::is_truthy(handler->name) && !jinja::has_templates(handler->name)) {
      entry.name = data::to_str(handler->name);
    }
  }
  by_priority_.insert(by_priority_.begin(), entries.begin(), entries.end());
  in_order_ = std::move(all);
  found_.clear();
}

const std::vector<SharedTask>& HandlerTable::notified_by(const std::string& notification) {
  std::vector<SharedTask>& found = found_[notification];
  if (!found.empty()) return found;

  bool is_name_found = false;
  std::set<std::string> listeners;
  for (auto& [handler, name] : by_priority_) {
    if (!name && !is_name_found && jinja::has_templates(handler->name)) name = namer_(*handler);
    const bool is_named = !is_name_found && name && answers_to(*handler, *name, notification);
    const auto is_notified = [&, &task = *handler](const std::string& topic) {
      return answers_to(task, topic, notification);
    };
    const bool listens = std::ranges::any_of(topics_of(*handler), is_notified) &&
                         (!name || listeners.insert(*name).second);
    if (is_named || listens) found.push_back(handler);
    is_name_found = is_name_found || is_named;
  }
  return found;
}

std::vector<std::string> HandlerTable::names() const {
  std::set<std::string> all;
  for (const auto& [handler, name] : by_priority_) {
    if (name) all.insert(*name);
    for (const std::string& topic : topics_of(*handler)) all.insert(topic);
  }
  return {all.begin(), all.end()};
}

}  // namespace drover::play
