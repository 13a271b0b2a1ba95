// `include_tasks` and `include_role` in a `Batch`.

#include <algorithm>

#include "play/assignment/keywords.hpp"
#include "play/assignment/results.hpp"
#include "play/strategy/batch.hpp"
#include "playbook/builder.hpp"

namespace drover::play {

/// A file or role with one item. Hosts that want the same share its tasks, and so stay in step.
struct Batch::Wanted {
  data::Value request;  ///< The arguments and the loop's variables.
  std::optional<data::Value> item_label;
  HostNames hosts;

  std::string what;
  SharedBlock block;
  std::optional<Error> error;
};

void Batch::load(const playbook::TaskSpec& task, Wanted& wanted) {
  playbook::Builder builder(stage_.library, script_.play);
  const data::List& request = wanted.request.as_list();
  try {
    auto [steps, what] = builder.load_include(task, request[0].as_dict(), request[1].as_dict());
    wanted.what = std::move(what);
    wanted.block =
        std::make_shared<const playbook::Block>(playbook::Block{.body = std::move(steps)});
  } catch (const Error& error) {
    // What is missing fails the hosts that asked for it. A fault in the playbook ends the run.
    if (error.kind() != ErrorKind::not_found) throw task.explain(error);
    wanted.error = error;
    return;
  }
  for (const auto& use : builder.additions().public_roles) {
    std::erase_if(public_roles_, [&](const auto& old) { return old->role == use->role; });
    public_roles_.push_back(use);
    update_play_magic();
  }
  for (const playbook::HandlerGroup& group : builder.additions().handlers) handlers_.add(group);
}

Task<void> Batch::fail_include(Host& host, Move& move, Error error) {
  TaskEnded ended;
  ended.task = move.label;
  ended.host = host.name;
  ended.ending = Ending::failed;
  ended.result = {
      {"changed", false}, {"failed", true}, {"msg", error.message()}, {"reason", error.message()}};
  record_failure(host, move, ended.result);
  if (tasks::may_have_no_log(*move.task, options().settings.no_log)) {
    ended.result = tasks::censored(ended.result);
    error = tasks::censored(error);
  }
  ended.error = move.task->explain(error);
  co_await options().send(std::move(ended));
}

Task<void> Batch::include(Move& move, const std::vector<TaskOutcome>& outcomes) {
  std::vector<Wanted> all;
  std::vector<std::vector<std::size_t>> ranks(outcomes.size());
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    const TaskOutcome& outcome = outcomes[index];
    if (outcome.ending == Ending::failed && !outcome.is_ignored) continue;
    // Searching only after a host's last item keeps its items in its own order.
    std::size_t rank = 0;
    for (const IncludeRequest& item : outcome.includes) {
      const data::Value request = data::List{item.arguments, item.loop_variables};
      while (rank < all.size() && all[rank].request != request) ++rank;
      if (rank == all.size()) all.push_back({.request = request, .item_label = item.item_label});
      all[rank].hosts.push_back(move.hosts[index]->name);
      ranks[index].push_back(rank++);
    }
  }
  for (Wanted& wanted : all) {
    load(*move.task, wanted);
    if (wanted.error) continue;
    co_await options().send(Included{.what = wanted.what,
                                     .hosts = wanted.hosts,
                                     .item_label = wanted.item_label,
                                     .task = move.label});
  }

  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    Host& host = *move.hosts[index];
    const auto broken = std::ranges::find_if(
        ranks[index], [&](std::size_t rank) { return all[rank].error.has_value(); });
    if (broken != ranks[index].end()) {
      co_await fail_include(host, move, *all[*broken].error);
      continue;
    }
    std::vector<Walk::Inclusion> inclusions;
    for (const std::size_t rank : ranks[index]) {
      inclusions.push_back({.rank = rank, .block = all[rank].block});
      ++stage_.standing.recap.hosts[host.name].ok;
    }
    if (!inclusions.empty()) host.walk.enter(inclusions);
  }
}

}  // namespace drover::play
