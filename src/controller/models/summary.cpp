#include "controller/models/summary.hpp"

#include "model/layout.hpp"

namespace drover::controller {
namespace {

wire::controller::ModelSummary uncounted_summary(const model::Info& info) {
  return {.name = info.name, .uuid = info.uuid, .life = info.life, .provider = info.provider};
}

}  // namespace

wire::controller::ModelSummary summary_of(const model::State& state) {
  wire::controller::ModelSummary summary = uncounted_summary(state.info());
  summary.machines = state.keys(model::group::all<model::Machine>()).size();
  summary.applications = state.keys(model::group::all<model::Application>()).size();
  summary.units = state.keys(model::group::all<model::Unit>()).size();
  return summary;
}

Task<std::optional<wire::controller::ModelSummary>> stored_summary(store::Store& store,
                                                                   std::string uuid) {
  const std::string prefix = model::prefix_of(uuid);
  const auto info = co_await store.get(prefix + model::path_of<model::Info>(model::only));
  if (!info) co_return std::nullopt;
  const auto count = [&](const char* table) -> Task<std::size_t> {
    co_return (co_await store.list(prefix + table + "/", store::Detail::keys_only)).entries.size();
  };
  wire::controller::ModelSummary summary = uncounted_summary(decode<model::Info>(info->value));
  summary.machines = co_await count(model::Machine::table);
  summary.applications = co_await count(model::Application::table);
  summary.units = co_await count(model::Unit::table);
  co_return summary;
}

}  // namespace drover::controller
