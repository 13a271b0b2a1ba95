#include "role/running/publisher.hpp"

#include "base/digest.hpp"
#include "role/running/tools.hpp"

namespace drover::role {
namespace {

constexpr std::string_view label_start = "published ";
constexpr const char* secret_key = "value";

wire::Ports opened_ports() {
  wire::Ports ports;
  for (const std::string& text :
       from_json<std::vector<std::string>>(agent::call_agent({.tool = "opened-ports"})))
    ports.insert(wire::parse_port_range(text));
  return ports;
}

bool holds(const std::string& setting, const Offered& offered) {
  if (!offered.is_secret) return setting == offered.text;
  if (!wire::secret_id_in(setting)) return false;
  const auto content =
      ask_tool({.tool = "secret-get", .flags = {{"peek", "true"}}, .operands = {setting}});
  return content && from_json<wire::Bag>(*content)[secret_key] == offered.text;
}

}  // namespace

std::map<std::string, std::string> Publisher::Shelf::flags() const {
  std::map<std::string, std::string> flags{{"relation", std::to_string(relation.relation)}};
  if (is_applications) flags["app"] = "true";
  return flags;
}

std::string Publisher::Shelf::label_of(const std::string& key) const {
  return fmt::format("{}{}.{}.{}", label_start, relation.endpoint.name,
                     is_applications ? "app_data" : "data", key);
}

std::vector<Publisher::Shelf> Publisher::shelves() const {
  std::vector<Shelf> all;
  for (const wire::uniter::Acquaintance& relation : situation_.outlook.relations) {
    const std::string& endpoint = relation.endpoint.name;
    if (offer_.data.contains(endpoint)) all.push_back({relation, false, offer_.data.at(endpoint)});
    if (offer_.app_data.contains(endpoint))
      all.push_back({relation, true, offer_.app_data.at(endpoint)});
  }
  return all;
}

wire::Bag Publisher::present_on(const Shelf& shelf) const {
  auto present =
      from_json<wire::Bag>(agent::call_agent({.tool = "relation-get",
                                              .flags = shelf.flags(),
                                              .operands = {"-", situation_.outlook.self.unit}}));
  std::erase_if(present, [&](const auto& entry) {
    return is_automatic(entry.first) && !shelf.offered.contains(entry.first);
  });
  return present;
}

std::string Publisher::keep_as_secret(const Shelf& shelf, const std::string& key) {
  const wire::Bag content{{secret_key, to_base64(shelf.offered.at(key).text)}};
  const std::string label = shelf.label_of(key);
  std::string reference;
  if (const auto known = ask_tool({.tool = "secret-info-get", .flags = {{"label", label}}})) {
    reference = "secret:" + std::string(known->as_object().begin()->key());
    agent::call_agent({.tool = "secret-set", .operands = {reference}, .settings = content});
  } else {
    reference = from_json<std::string>(agent::call_agent(
        {.tool = "secret-add",
         .flags = {{"label", label}, {"owner", shelf.is_applications ? "application" : "unit"}},
         .settings = content}));
  }
  agent::call_agent({.tool = "secret-grant",
                     .flags = {{"relation", std::to_string(shelf.relation.relation)}},
                     .operands = {reference}});
  used_secrets_.insert(reference);
  return reference;
}

void Publisher::fill(const Shelf& shelf) {
  wire::Bag changes = present_on(shelf);
  for (auto& [key, text] : changes) text.clear();
  for (const auto& [key, offered] : shelf.offered)
    changes[key] = offered.is_secret ? keep_as_secret(shelf, key) : offered.text;
  const bool says_nothing = std::ranges::all_of(keys_of(shelf.offered), is_automatic);
  if (says_nothing && !shelf.is_applications) changes[presence_key] = "true";
  if (!changes.empty())
    agent::call_agent({.tool = "relation-set", .flags = shelf.flags(), .settings = changes});
}

void Publisher::remove_unused_secrets() const {
  for (const std::string& id :
       from_json<std::vector<std::string>>(agent::call_agent({.tool = "secret-ids"}))) {
    if (used_secrets_.contains("secret:" + id)) continue;
    const Json details = agent::call_agent({.tool = "secret-info-get", .operands = {id}}).at(id);
    const Json* label = details.as_object().if_contains("label");
    if (label != nullptr && label->as_string().starts_with(label_start))
      agent::call_agent({.tool = "secret-remove", .operands = {id}});
  }
}

void Publisher::publish_requests() {
  for (const Shelf& shelf : shelves()) {
    if (shelf.relation.endpoint.role != wire::Role::provider && present_on(shelf).empty())
      fill(shelf);
  }
}

void Publisher::publish() {
  for (const Shelf& shelf : shelves()) fill(shelf);
  remove_unused_secrets();
}

void Publisher::open_ports() const {
  for (const wire::PortRange& range : opened_ports()) {
    if (!offer_.ports.contains(range))
      agent::call_agent({.tool = "close-port", .operands = {wire::to_string(range)}});
  }
  for (const wire::PortRange& range : offer_.ports)
    agent::call_agent({.tool = "open-port", .operands = {wire::to_string(range)}});
}

std::set<std::string> Publisher::differences() {
  std::set<std::string> keys;
  for (const Shelf& shelf : shelves()) {
    wire::Bag present = present_on(shelf);
    present.erase(presence_key);
    const std::string start = shelf.relation.endpoint.name + ".";
    for (const auto& [key, offered] : shelf.offered) {
      if (!holds(present[key], offered)) keys.insert(start + key);
      present.erase(key);
    }
    for (const auto& [key, text] : present) keys.insert(start + key);
  }
  return keys;
}

}  // namespace drover::role
