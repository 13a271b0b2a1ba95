// The Client facade's methods that add to the model. Most take several transactions.

#include "base/digest.hpp"
#include "charm/archive.hpp"
#include "controller/facades/facades.hpp"
#include "controller/views/status.hpp"
#include "model/rules/applications.hpp"
#include "model/rules/machines.hpp"
#include "model/rules/relations.hpp"
#include "model/rules/units.hpp"

namespace drover::controller {
namespace {

using wire::client::Names;

Task<void> store_charm(Host& host, charm::Archive archive) {
  if (host.state().find<model::Charm>(archive.id)) co_return;
  model::Charm record{
      .id = archive.id, .metadata = archive.metadata, .blob = host.world().random.token()};
  for (std::size_t start = 0; start < archive.bytes.size();
       start += wire::client::charm_chunk_size) {
    co_await host.model().change([&](model::Draft& draft) {
      draft.write_chunk(record.blob, record.chunks,
                        archive.bytes.substr(start, wire::client::charm_chunk_size));
    });
    ++record.chunks;
  }
  co_await host.model().change([&](model::Draft& draft) { model::add_charm(draft, record); });
}

Task<void> take_charm_chunk(Session& session, wire::client::CharmChunk chunk) {
  // A chunk that is refused ends its upload, so that the next starts afresh.
  std::string bytes = std::exchange(session.upload(), {});
  bytes += from_base64(chunk.data);
  if (bytes.size() > charm::largest_archive) {
    throw Error(ErrorKind::limit, "a charm's archive may be at most {} MB",
                charm::largest_archive / 1024 / 1024);
  }
  if (!chunk.last) {
    session.upload() = std::move(bytes);
    co_return;
  }
  charm::Archive archive;
  co_await session.lobby().world.run_blocking(
      [&] { archive = charm::open_archive(std::move(bytes)); });
  co_await store_charm(session.host(), std::move(archive));
}

Task<Names> add_units_in_steps(Session& session, wire::client::AddUnits request) {
  Names added;
  do {
    const Names more = co_await session.model().decide(
        [&](model::Draft& draft) { return model::add_units(draft, request, added.size()); });
    if (more.empty()) break;
    added.insert(added.end(), more.begin(), more.end());
  } while (std::ssize(added) < request.count);
  co_return added;
}

Task<Names> deploy_application(Session& session, wire::client::Deploy request) {
  co_await session.model().change(
      [&](model::Draft& draft) { model::add_application(draft, request); });
  co_return co_await add_units_in_steps(session,
                                        {request.application, request.units, request.machines});
}

Task<Names> add_machines_in_steps(Session& session, int count) {
  if (count < 1 || count > wire::client::most_added_at_once) {
    throw Error(ErrorKind::limit, "the number of machines must be from 1 to {}",
                wire::client::most_added_at_once);
  }
  Names added;
  while (std::ssize(added) < count) {
    const Names more = co_await session.model().decide([&](model::Draft& draft) {
      Names machines;
      while (draft.has_room() && std::ssize(added) + std::ssize(machines) < count) {
        machines.push_back(model::add_machine(draft));
      }
      return machines;
    });
    added.insert(added.end(), more.begin(), more.end());
  }
  co_return added;
}

Task<wire::RelationStatus> relate(Session& session, wire::client::Relate request) {
  co_return status_of(co_await session.model().decide([&](model::Draft& draft) {
    return model::add_relation(draft, request.first, request.second);
  }));
}

}  // namespace

void add_client_additions(Facades& facades) {
  add_for_user(facades, wire::client::upload_charm, take_charm_chunk);
  add_for_user(facades, wire::client::deploy, deploy_application);
  add_for_user(facades, wire::client::add_units, add_units_in_steps);
  add_for_user(facades, wire::client::add_machines, add_machines_in_steps);
  add_for_user(facades, wire::client::add_relation, relate);
}

}  // namespace drover::controller
