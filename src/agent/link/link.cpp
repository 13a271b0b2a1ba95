#include "agent/link/link.hpp"

#include "async/retry.hpp"
#include "base/log.hpp"

namespace drover::agent {
namespace {

constexpr async::Backoff reconnection{100ms, 3s};
constexpr async::Backoff search_for_owner{50ms, 500ms};
constexpr Duration time_to_connect = 60s;

}  // namespace

Task<void> Link::run() {
  std::string last_complaint;
  for (int failures = 1;; ++failures) {
    const auto ending = co_await async::attempt(connect_once());
    if (std::exchange(current_, nullptr)) {
      failures = 1;
      last_complaint.clear();
    }
    const std::string& complaint = ending.error().message();
    if (std::exchange(last_complaint, complaint) != complaint) log_warning("{}", complaint);
    const async::Backoff& pace = controllers_.has_several() ? search_for_owner : reconnection;
    co_await clock_.sleep(pace.after(failures));
  }
}

Task<void> Link::connect_once() {
  auto channel = co_await async::within(clock_, time_to_connect, controllers_.dial());
  if (!channel) throw Error(ErrorKind::timed_out, "the controller does not answer");
  const auto client = std::make_shared<api::Client>(std::move(*channel));
  co_await client->run(log_in_and_stay(client));
}

Task<void> Link::log_in_and_stay(std::shared_ptr<api::Client> client) {
  if (!co_await async::within(clock_, time_to_connect, controllers_.log_in(*client, login_))) {
    throw Error(ErrorKind::timed_out, "the controller does not answer the login");
  }
  current_ = client;
  connected_.notify();
  co_await async::race(client->until_lost(), controllers_.stay_in_touch(*client));
}

Task<std::shared_ptr<api::Client>> Link::connection() {
  while (!current_ || current_->is_lost()) co_await connected_.wait();
  co_return current_;
}

Task<std::vector<wire::ItemResult>> Link::send(wire::Request request) {
  const auto was_cut_off = [](const wire::ItemResult& result) {
    return result.error && result.error->kind == ErrorKind::disconnected;
  };
  for (;;) {
    const std::shared_ptr<api::Client> client = co_await connection();
    auto results = co_await async::attempt(client->send(request));
    if (results.failed_with(ErrorKind::disconnected)) continue;
    if (std::ranges::none_of(results.value(), was_cut_off)) co_return std::move(results.value());
    // The controller has stopped serving the model, and closes the connection next.
    co_await async::attempt(client->until_lost());
  }
}

}  // namespace drover::agent
