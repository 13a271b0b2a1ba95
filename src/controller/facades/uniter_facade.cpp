// The Uniter facade: an agent's calls about the units on its machine.

#include "base/digest.hpp"
#include "controller/facades/facades.hpp"
#include "controller/hosting/clipping.hpp"
#include "controller/views/parties.hpp"
#include "controller/views/unit_view.hpp"
#include "model/rules/allowances.hpp"
#include "model/rules/leadership.hpp"
#include "model/rules/life.hpp"
#include "model/rules/relations.hpp"
#include "model/rules/reports.hpp"
#include "model/rules/storage.hpp"

namespace drover::controller {
namespace {

bool is_shown_to(const model::State& state, const model::Unit& unit,
                 const wire::WatchRequest& request) {
  const std::string& kind = request.kind;
  if (kind == "model-config") return true;
  if (kind == "machine") return request.subject == unit.machine;
  if (kind == "unit" || kind == "unit-surroundings" || kind == "subordinates" ||
      kind == wire::commands_kind) {
    return request.subject == unit.name;
  }
  if (kind == "application" || kind == "config" || kind == "application-relations") {
    return request.subject == unit.application;
  }
  const auto relation = state.find<model::Relation>(std::to_string(request.relation));
  if (!relation || !model::takes_part(state, unit, *relation)) return false;
  if (kind == "relation-units" || kind == "relation-scope") return request.subject == unit.name;
  return kind == "relation-settings" &&
         (request.subject == unit.name ||
          model::visible_member(state, unit, request.relation, request.subject));
}

bool watches_for_its_unit(const Session& session, const wire::WatchRequest& request) {
  if (!session.owns_unit(request.owner)) return false;
  return is_unknown_kind(request.kind) ||
         is_shown_to(session.state(), session.state().get<model::Unit>(request.owner), request);
}

wire::WatchEvent watch_for_unit(Session& session, const wire::WatchRequest& request) {
  return open_for_agent(session, request, party::uniter(request.owner),
                        session.state().get<model::Unit>(request.owner).life);
}

Task<wire::uniter::Piece> read_charm_piece(Session& session, wire::uniter::ReadPiece request) {
  const model::State& state = session.state();
  if (state.release_of(state.get<model::Unit>(request.unit)).charm != request.name) {
    throw Error(ErrorKind::not_found, "{} has been given another charm meanwhile", request.unit);
  }
  const auto charm = state.find<model::Charm>(request.name);
  const std::string bytes = co_await session.model().read_chunk(charm->blob, request.chunk);
  co_return wire::uniter::Piece{
      .digest = charm->id, .data = to_base64(bytes), .last = request.chunk == charm->chunks - 1};
}

wire::Bag read_member_bag(Session& session, const wire::uniter::ReadBag& request) {
  const auto& reader = session.state().get<model::Unit>(request.unit);
  if (const auto bag =
          model::visible_application_bag(session.state(), reader, request.relation, request.member))
    return *bag;
  const auto member =
      model::visible_member(session.state(), reader, request.relation, request.member);
  if (!member) throw api::permission_denied();
  return member->settings;
}

template <typename Move>
auto by_move_in_relation(Move move) {
  return [move](Session& session, wire::uniter::InRelation request) {
    Cause cause = session.host().causes().latest_of(
        {model::path_of<model::Unit>(request.unit),
         model::path_of<model::Relation>(std::to_string(request.relation))});
    return session.host().change(std::move(cause), [move, request](model::Draft& draft) {
      move(draft, request.unit, request.relation);
    });
  };
}

Task<void> commit_writes(Session& session, wire::uniter::Commit commit) {
  Host& host = session.host();
  std::vector<std::string> losses;
  co_await host.change(host.activity_of(commit.unit), [&](model::Draft& draft) {
    std::ranges::move(model::leave_out_excess(draft.state(), commit), std::back_inserter(losses));
    model::commit_hook(draft, commit, host.world().secrets_key);
  });
  for (const std::string& loss : losses) {
    host.log_book().append(
        {{host.world().clock.now(), commit.unit, wire::LogLevel::error, "controller", loss}});
  }
}

Task<void> resign_lead(Session& session, std::string unit) {
  Host& host = session.host();
  co_await host.change(host.causes().latest_of({model::path_of<model::Unit>(unit)}),
                       [&](model::Draft& draft) { model::resign(draft, unit); });
}

}  // namespace

void add_uniter_facade(Facades& facades) {
  namespace uniter = wire::uniter;
  add_for_agent(facades, uniter::watch, watches_for_its_unit, watch_for_unit);
  add_for_agent(facades, uniter::view, its_unit, [](Session& session, const std::string& unit) {
    return view_of_unit(session.state(), unit);
  });
  add_for_agent(facades, uniter::read_charm, about_its_unit, read_charm_piece);
  add_for_agent(facades, uniter::read_bag, about_its_unit, read_member_bag);

  add_for_agent(facades, uniter::enter_scope, about_its_unit,
                by_move_in_relation(model::enter_scope));
  add_for_agent(facades, uniter::leave_scope, about_its_unit,
                by_move_in_relation(model::leave_scope));
  add_for_agent(facades, uniter::commit, about_its_unit, commit_writes);
  add_for_agent(facades, uniter::resign, its_unit, resign_lead);
  add_for_agent(facades, uniter::release_storage, about_its_unit,
                by_rule([](model::Draft& draft, const uniter::About& request) {
                  model::release_storage(draft, request.unit, request.text);
                }));
  add_for_agent(facades, uniter::finish_hook, about_its_unit,
                [](Session& session, wire::HookRun run) {
                  session.host().finish_hook(clipped(std::move(run)));
                });
  add_for_agent(facades, uniter::set_status, about_its_unit, by_rule(model::set_workload_status));
  add_for_agent(facades, uniter::set_failure, about_its_unit, by_rule(model::set_failure));
  add_for_agent(facades, uniter::ensure_dead, its_unit, by_rule(model::ensure_unit_dead));

  add_for_agent(facades, uniter::set_activity, about_its_unit,
                [](Session& session, const uniter::SetActivity& request) {
                  session.host().begin_activity(clipped(request));
                });
  add_for_agent(
      facades, uniter::finish_command,
      [](const Session& session, const wire::ExecReport& report) {
        return session.owns_unit(report.target);
      },
      [](Session& session, const wire::ExecReport& report) {
        session.host().commands().finish(report);
      });
}

}  // namespace drover::controller
