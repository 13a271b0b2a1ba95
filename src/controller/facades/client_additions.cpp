// The Client facade's methods that add to the model. Most take several transactions.

#include "base/digest.hpp"
#include "charm/archive.hpp"
#include "controller/facades/facades.hpp"
#include "controller/views/status.hpp"
#include "model/rules/applications.hpp"
#include "model/rules/machines.hpp"
#include "model/rules/relations.hpp"
#include "model/rules/roles.hpp"
#include "model/rules/units.hpp"

namespace drover::controller {
namespace {

using wire::client::Names;

/// Gives the number of chunks. Until a record names the blob, a restart discards it.
Task<int> store_blob(Host& host, const std::string& blob, const std::string& bytes) {
  int chunks = 0;
  for (std::size_t start = 0; start < bytes.size() || chunks == 0;
       start += wire::client::charm_chunk_size) {
    co_await host.model().change([&](model::Draft& draft) {
      draft.write_chunk(blob, chunks, bytes.substr(start, wire::client::charm_chunk_size));
    });
    ++chunks;
  }
  co_return chunks;
}

Task<void> store_charm(Host& host, std::string bytes, wire::OpenedVaults vaults) {
  charm::Archive archive;
  co_await host.world().run_blocking([&] { archive = charm::open_archive(std::move(bytes)); });
  if (host.state().find<model::Charm>(archive.id)) co_return;
  model::Charm record{
      .id = archive.id, .metadata = archive.metadata, .blob = host.world().random.token()};
  model::seal_vaults(record, vaults, host.world().secrets_key, host.world().random);
  record.chunks = co_await store_blob(host, record.blob, archive.bytes);
  co_await host.model().change([&](model::Draft& draft) { model::add_charm(draft, record); });
}

Task<void> store_resource(Host& host, model::Resource record, std::string bytes) {
  host.state().get<model::Application>(record.application);
  co_await host.world().run_blocking([&] { record.digest = sha256(bytes); });
  record.blob = host.world().random.token();
  record.chunks = co_await store_blob(host, record.blob, bytes);
  co_await host.model().change([&](model::Draft& draft) { model::add_resource(draft, record); });
}

Task<void> take_chunk(Session& session, wire::client::Chunk chunk) {
  // A chunk that is refused ends its upload, so that the next starts afresh.
  std::string bytes = std::exchange(session.upload(), {});
  bytes += from_base64(chunk.data);
  if (bytes.size() > charm::largest_archive) {
    throw Error(ErrorKind::limit, "a charm's archive or a resource may be at most {} MB",
                charm::largest_archive / 1024 / 1024);
  }
  if (!chunk.last) {
    session.upload() = std::move(bytes);
    co_return;
  }
  if (chunk.resource.empty())
    co_return co_await store_charm(session.host(), std::move(bytes), chunk.vaults);
  co_await store_resource(
      session.host(), {.application = chunk.application, .name = chunk.resource}, std::move(bytes));
}

Task<Names> add_units_in_steps(Session& session, wire::client::AddUnits request) {
  for (const auto& [placement, constraints] : request.constraints) {
    session.host().provider().check_constraints(constraints);
  }
  Names added;
  do {
    const Names more = co_await session.decide(
        [&](model::Draft& draft) { return model::add_units(draft, request, added.size()); });
    if (more.empty()) break;
    added.insert(added.end(), more.begin(), more.end());
  } while (std::ssize(added) < request.count);
  co_return added;
}

Task<Names> deploy_application(Session& session, wire::client::Deploy request) {
  session.host().provider().check_constraints(request.constraints);
  co_await session.change([&](model::Draft& draft) { model::add_application(draft, request); });
  co_return co_await add_units_in_steps(
      session,
      {.application = request.application, .count = request.units, .machines = request.machines});
}

Task<Names> add_machines_in_steps(Session& session, wire::client::AddMachines request) {
  const int count = request.count;
  session.host().provider().check_constraints(request.constraints);
  if (count < 1 || count > wire::client::most_added_at_once) {
    throw Error(ErrorKind::limit, "the number of machines must be from 1 to {}",
                wire::client::most_added_at_once);
  }
  Names added;
  while (std::ssize(added) < count) {
    const Names more = co_await session.decide([&](model::Draft& draft) {
      Names machines;
      while (draft.has_room() && std::ssize(added) + std::ssize(machines) < count) {
        machines.push_back(model::add_machine(draft, request.constraints, "", request.placement));
      }
      return machines;
    });
    added.insert(added.end(), more.begin(), more.end());
  }
  co_return added;
}

Task<wire::RelationStatus> relate(Session& session, wire::client::Relate request) {
  co_return status_of(co_await session.decide([&](model::Draft& draft) {
    return model::add_relation(draft, request.first, request.second);
  }));
}

}  // namespace

void add_client_additions(Facades& facades) {
  add_for_user(facades, Level::write, wire::client::upload, take_chunk);
  add_for_user(facades, Level::write, wire::client::deploy, deploy_application);
  add_for_user(facades, Level::write, wire::client::add_units, add_units_in_steps);
  add_for_user(facades, Level::write, wire::client::add_machines, add_machines_in_steps);
  add_for_user(facades, Level::write, wire::client::add_relation, relate);
}

}  // namespace drover::controller
