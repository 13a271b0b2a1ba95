#include "watch/by_name.hpp"

#include "watch/kinds.hpp"

namespace drover::watch {
namespace {

constexpr std::size_t longest_subject = 256;

using Request = wire::WatchRequest;
using Opened = std::unique_ptr<Subscriber>;
using Opener = Opened (*)(Hub&, const Request&, const std::string& party);

template <typename Record>
Opened open_entity(Hub& hub, const Request& request, const std::string& party) {
  return entity(hub, model::path_of<Record>(request.subject), party);
}

template <typename Record>
Opened open_collection(Hub& hub, const Request& /*request*/, const std::string& party) {
  return lifecycle<Record>(hub, model::group::all<Record>(), party);
}

template <auto Group>
Opened open_units(Hub& hub, const Request& request, const std::string& party) {
  return units(hub, Group(request.subject), party);
}

template <auto Open>
Opened open_in_relation(Hub& hub, const Request& request, const std::string& party) {
  return Open(hub, request.relation, request.subject, party);
}

template <auto Open>
Opened open_for_model(Hub& hub, const Request& /*request*/, const std::string& party) {
  return Open(hub, party);
}

Opened open_relations_of(Hub& hub, const Request& request, const std::string& party) {
  return lifecycle<model::Relation>(hub, model::group::relations_of(request.subject), party);
}

template <auto Open>
Opened open_for_subject(Hub& hub, const Request& request, const std::string& party) {
  return Open(hub, request.subject, party);
}

const std::map<std::string, Opener>& openers() {
  static const std::map<std::string, Opener> table{
      {"machine", open_entity<model::Machine>},
      {"application", open_entity<model::Application>},
      {"unit", open_entity<model::Unit>},
      {"machines", open_collection<model::Machine>},
      {"applications", open_collection<model::Application>},
      {"units", open_collection<model::Unit>},
      {"relations", open_collection<model::Relation>},
      {"application-relations", open_relations_of},
      {"application-units", open_units<model::group::units_of>},
      {"machine-units", open_units<model::group::units_on>},
      {"subordinates", open_units<model::group::subordinates_of>},
      {"config", open_for_subject<config>},
      {"unit-surroundings", open_for_subject<unit_surroundings>},
      {"machine-storage", open_for_subject<machine_storage>},
      {"relation-settings", open_in_relation<relation_settings>},
      {"relation-scope", open_in_relation<relation_scope>},
      {"relation-units", open_in_relation<relation_units>},
      {"model-config", open_for_model<model_config>},
      {"min-units", open_for_model<min_units>},
      {"ports", open_for_model<ports>},
      {"cleanups", open_for_model<cleanups>},
  };
  return table;
}

}  // namespace

std::unique_ptr<Subscriber> open_named(Hub& hub, const Request& request, const std::string& party) {
  const auto found = openers().find(request.kind);
  if (found == openers().end()) {
    throw Error(ErrorKind::not_supported, "watching '{}' is not supported", request.kind)
        .with_nearest(request.kind, keys_of(openers()));
  }
  if (request.subject.size() > longest_subject) {
    throw Error(ErrorKind::limit, "a watcher's subject may have at most {} bytes", longest_subject);
  }
  return found->second(hub, request, party);
}

bool is_known_kind(const std::string& kind) {
  return openers().contains(kind);
}

std::string watched_by(const Request& request) {
  static const std::set<std::string> of_whole_model{"machines",  "applications", "units",
                                                    "relations", "model-config", "min-units",
                                                    "ports",     "cleanups"};
  if (of_whole_model.contains(request.kind)) return request.kind;
  const int relation = request.kind.starts_with("relation-") ? request.relation : 0;
  return fmt::format("{} {} {}", request.kind, relation, request.subject);
}

}  // namespace drover::watch
