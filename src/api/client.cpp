#include "api/client.hpp"

#include "api/limits.hpp"

namespace drover::api {

Task<void> Client::run(Task<void> body) {
  async::Worker worker;
  worker.spawn(carry());
  try {
    co_await worker.run(std::move(body));
  } catch (...) {
    lose("it was closed");
    throw;
  }
  lose("it was closed");
}

Task<std::vector<wire::ItemResult>> Client::send(wire::Request request) {
  if (lost_) throw Error(*lost_);
  std::string message = numbered(request);
  // The controller's own refusal would have no id, and so would end the connection.
  weigh_request(message);
  enqueue(std::move(message));
  const auto pending = std::make_shared<Pending>();
  pending_.emplace(request.id, pending);

  while (!pending->reply) {
    if (lost_) throw Error(*lost_);
    co_await pending->ready.wait();
  }
  if (pending->reply->error) throw pending->reply->error->error();
  if (pending->reply->results.size() != request.items.size()) {
    throw Error(ErrorKind::internal, "{}.{} gave the wrong number of results", request.facade,
                request.method);
  }
  co_return std::move(pending->reply->results);
}

Task<void> Client::until_lost() {
  while (!lost_) co_await was_lost_.wait();
  throw Error(*lost_);
}

std::string Client::numbered(wire::Request& request) {
  request.id = next_id_++;
  return encode(request);
}

void Client::enqueue(std::string message) {
  outbox_.push_back(std::move(message));
  outbox_filled_.notify();
}

Task<void> Client::carry() {
  const auto ending = co_await async::attempt(async::race(read_replies(), write_requests()));
  lose(ending.error().message());
}

Task<void> Client::read_replies() {
  for (;;) {
    auto reply = decode<wire::Reply>(co_await channel_->receive(wire::largest_message));
    const auto waiting = pending_.extract(reply.id);
    // A request that the controller could not even read is answered without its id.
    if (reply.id == 0 && reply.error) throw reply.error->error();
    if (waiting.empty()) continue;
    waiting.mapped()->reply = std::move(reply);
    waiting.mapped()->ready.notify();
  }
}

Task<void> Client::write_requests() {
  for (;;) {
    while (outbox_.empty()) co_await outbox_filled_.wait();
    std::string message = std::move(outbox_.front());
    outbox_.pop_front();
    co_await channel_->send(std::move(message));
  }
}

void Client::lose(const std::string& reason) {
  if (lost_) return;
  lost_ = Error(ErrorKind::disconnected, "lost the connection to the controller: {}", reason);
  channel_.reset();
  for (const auto& [id, pending] : std::exchange(pending_, {})) pending->ready.notify();
  was_lost_.notify();
}

}  // namespace drover::api
