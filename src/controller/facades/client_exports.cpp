// The Client facade's methods by which a model becomes a bundle or an inventory.

#include "base/digest.hpp"
#include "controller/facades/facades.hpp"
#include "wire/exporting.hpp"

namespace drover::controller {
namespace {

wire::client::AllMachineDetails details_of_machines(Session& session, bool with_vaults) {
  wire::client::AllMachineDetails all;
  for (const auto& machine : session.state().records<model::Machine>()) {
    wire::client::MachineDetails& details = all[machine->id];
    details = {.constraints = machine->constraints,
               .placement = machine->placement,
               .inventory = session.host().provider().inventory_of(machine->instance)};
    if (details.inventory && !with_vaults) details.inventory->vaults.clear();
  }
  return all;
}

Task<wire::uniter::Piece> piece_of_blob(Session& session, std::string digest, std::string blob,
                                        int chunk, int chunks) {
  const std::string bytes = co_await session.model().read_chunk(std::move(blob), chunk);
  co_return wire::uniter::Piece{
      .digest = std::move(digest), .data = to_base64(bytes), .last = chunk == chunks - 1};
}

Task<wire::uniter::Piece> piece_for_user(Session& session, const wire::client::Download& request) {
  const model::State& state = session.state();
  const auto& application = state.get<model::Application>(request.application);
  if (request.resource.empty()) {
    const auto& charm = state.get<model::Charm>(application.charm);
    return piece_of_blob(session, charm.id, charm.blob, request.chunk, charm.chunks);
  }
  const auto& resource = state.get<model::Resource>(application.name + "/" + request.resource);
  return piece_of_blob(session, resource.digest, resource.blob, request.chunk, resource.chunks);
}

}  // namespace

void add_client_exports(Facades& facades) {
  add_for_user(facades, Level::write, wire::client::machine_details, details_of_machines);
  add_for_user(facades, Level::write, wire::client::download, piece_for_user);
}

}  // namespace drover::controller
