#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "api/gathering.hpp"
#include "async/worker.hpp"
#include "wire/envelope.hpp"

namespace drover::api {

/// The one refusal. It is the same whether or not the entity exists.
inline Error permission_denied() {
  return {ErrorKind::denied, "permission denied"};
}

/// Throws that, unless it is granted.
void check_granted(bool is_granted);

Task<wire::Reply> refuse(std::uint64_t id, const Error& error);

/// An item's error. A cancellation is thrown on.
wire::ItemResult failure_of(const std::exception_ptr& failure);
void add_failure(std::vector<wire::ItemResult>& results, const std::exception_ptr& failure);

/// Routes calls to the facades' methods, and denies whatever they have not granted.
template <typename Session>
class Dispatcher {
 public:
  /// Whether this kind of caller may use a method at all. It may throw a refusal that says more.
  using Admits = std::function<bool(const Session&)>;

  /// `grant(session, item)` is asked for each item. Only then does `handle(session, item)` run; it
  /// returns the method's result, or a task that gives it.
  template <typename Method, typename Grant, typename Handle>
  void add(Method method, Admits admits, Grant grant, Handle handle) {
    const auto invoke = [grant, handle](Session& session, Json& json) -> Task<Json> {
      auto item = from_json<typename Method::In>(json);
      json = nullptr;
      check_granted(grant(std::as_const(session), std::as_const(item)));

      using Returned = decltype(handle(session, std::move(item)));
      if constexpr (std::is_void_v<Returned>) {
        handle(session, std::move(item));
        co_return to_json(Nothing{});
      } else if constexpr (std::same_as<Returned, Task<void>>) {
        co_await handle(session, std::move(item));
        co_return to_json(Nothing{});
      } else if constexpr (std::same_as<Returned, Task<typename Method::Out>>) {
        co_return to_json(co_await handle(session, std::move(item)));
      } else {
        co_return to_json<typename Method::Out>(handle(session, std::move(item)));
      }
    };
    methods_[{method.facade, method.version, method.name}] = {std::move(admits), invoke};
  }

  /// For a method that was added, and whose handler only joins a queue: an item then begins before
  /// those ahead of it have ended, so that many can share a commit.
  template <typename Method>
  void let_items_overlap(Method method) {
    methods_.at({method.facade, method.version, method.name}).items_overlap = true;
  }

  /// The items are taken in order, and one's failure does not stop the next.
  Task<wire::Reply> answer(Session& session, wire::Request request) const {
    const auto found = methods_.find({request.facade, request.version, request.method});
    if (found == methods_.end()) {
      return refuse(request.id, Error(ErrorKind::not_supported, "{}({}).{} is not supported",
                                      request.facade, request.version, request.method));
    }
    if (const std::optional<Error> refusal = refusal_of(found->second, session)) {
      return refuse(request.id, *refusal);
    }
    if (found->second.items_overlap) {
      return take_items_together(session, found->second, request.id, std::move(request.items));
    }
    return take_items(session, found->second, request.id, std::move(request.items));
  }

  /// A call of each method, with no items.
  std::vector<wire::Request> every_call() const {
    std::vector<wire::Request> calls;
    for (const auto& [key, entry] : methods_) {
      const auto& [facade, version, name] = key;
      calls.push_back({.facade = facade, .version = version, .method = name});
    }
    return calls;
  }

 private:
  struct Entry {
    Admits admits;
    std::function<Task<Json>(Session&, Json&)> invoke;  ///< It empties the item.
    bool items_overlap = false;
  };

  static constexpr std::size_t items_a_turn = 100;

  /// Each idle worker of each agent waits in here, so the coroutine holds as little as it can.
  Task<wire::Reply> take_items(Session& session, const Entry& method, std::uint64_t id,
                               std::vector<Json> items) const {
    wire::Reply reply{.id = id};
    Gathering gathering(gathered_, &session);
    for (Json& item : items) {
      if (gathering.refuses_rest(reply.results, items.size())) break;
      try {
        reply.results.push_back({.result = co_await method.invoke(session, item)});
      } catch (const std::exception&) {
        add_failure(reply.results, std::current_exception());
      }
      if (reply.results.size() < items.size()) gathering.count(reply.results.back());
      if (reply.results.size() % items_a_turn == 0) co_await async::yield();
    }
    co_return reply;
  }

  /// A turn's worth at a time, so that other callers' changes do not wait behind them all.
  Task<wire::Reply> take_items_together(Session& session, const Entry& method, std::uint64_t id,
                                        std::vector<Json> items) const {
    std::vector<wire::ItemResult> results;
    Gathering gathering(gathered_, &session);
    const auto take = [&](std::size_t index) -> Task<void> {
      try {
        results[index].result = co_await method.invoke(session, items[index]);
      } catch (const std::exception&) {
        results[index] = failure_of(std::current_exception());
      }
      if (index + 1 < items.size()) gathering.count(results[index]);
    };
    while (results.size() < items.size() && !gathering.refuses_rest(results, items.size())) {
      std::vector<Task<void>> turn;
      while (results.size() < items.size() && turn.size() < items_a_turn) {
        turn.push_back(take(results.size()));
        results.emplace_back();
      }
      co_await async::run_all(std::move(turn));
    }
    co_return wire::Reply{.id = id, .results = std::move(results)};
  }

  static std::optional<Error> refusal_of(const Entry& method, const Session& session) {
    try {
      return method.admits(session) ? std::nullopt : std::optional(permission_denied());
    } catch (const Error& error) {
      return error;
    }
  }

  std::map<std::tuple<std::string, int, std::string>, Entry> methods_;
  mutable Gathering::Totals gathered_;
};

}  // namespace drover::api
