#pragma once

#include <deque>
#include <map>

#include "api/channel.hpp"
#include "async/worker.hpp"
#include "wire/envelope.hpp"

namespace drover::api {

/// Typed calls, over whatever carries them.
class Caller {
 public:
  virtual ~Caller() = default;

  /// One item. Throws its error.
  template <typename Method>
  Task<typename Method::Out> call(Method method, typename Method::In item) {
    std::vector<wire::ItemResult> results = co_await send(request_for(method, {to_json(item)}));
    co_return std::move(outcome_of<typename Method::Out>(results.at(0)).value());
  }

  /// Many items in one round trip, with an outcome for each.
  template <typename Method>
  Task<std::vector<Outcome<typename Method::Out>>> call_each(
      Method method, std::vector<typename Method::In> items) {
    wire::Request request = request_for(method, {});
    for (const auto& item : items) request.items.push_back(to_json(item));
    std::vector<Outcome<typename Method::Out>> outcomes;
    for (const wire::ItemResult& result : co_await send(std::move(request))) {
      outcomes.push_back(outcome_of<typename Method::Out>(result));
    }
    co_return outcomes;
  }

  /// Gives one result for each of the request's items.
  virtual Task<std::vector<wire::ItemResult>> send(wire::Request request) = 0;

 protected:
  template <typename Method>
  static wire::Request request_for(Method method, std::vector<Json> items) {
    return {.facade = method.facade,
            .version = method.version,
            .method = method.name,
            .items = std::move(items)};
  }

 private:
  template <typename Out>
  static Outcome<Out> outcome_of(const wire::ItemResult& result) {
    if (result.error) return result.error->error();
    return from_json<Out>(result.result);
  }
};

/// One connection to a controller. Any number of calls may be in flight while `run` runs. Once
/// the connection is lost, they and all later ones throw `disconnected`.
class Client final : public Caller {
 public:
  explicit Client(std::unique_ptr<Channel> channel) : channel_(std::move(channel)) {}

  /// Carries calls for as long as `body` runs, then closes the connection.
  Task<void> run(Task<void> body);

  Task<std::vector<wire::ItemResult>> send(wire::Request request) override;

  /// Makes a call that gets no answer, so a destructor can use it.
  template <typename Method>
  void tell(Method method, const typename Method::In& item) {
    wire::Request request = request_for(method, {to_json(item)});
    request.wants_reply = false;
    if (!lost_) enqueue(numbered(request));
  }

  bool is_lost() const { return lost_.has_value(); }

  /// Waits for the connection to be lost, and throws the reason.
  Task<void> until_lost();

 private:
  struct Pending {
    std::optional<wire::Reply> reply;
    async::Signal ready;
  };

  std::string numbered(wire::Request& request);
  void enqueue(std::string message);
  Task<void> carry();
  Task<void> read_replies();
  Task<void> write_requests();
  void lose(const std::string& reason);

  std::unique_ptr<Channel> channel_;
  std::uint64_t next_id_ = 1;
  std::map<std::uint64_t, std::shared_ptr<Pending>> pending_;
  std::deque<std::string> outbox_;
  async::Signal outbox_filled_;
  std::optional<Error> lost_;
  async::Signal was_lost_;
};

}  // namespace drover::api
