#include "store/etcd/gateway.hpp"

namespace drover::store {
namespace {

constexpr Duration time_to_reach_a_member = 1s;
constexpr Duration time_for_first_read = 2s;  // Doubled after each that timed out.
constexpr Duration time_for_a_write = 5s;
constexpr Duration time_to_find_a_member = 5s;  // Longer than etcd takes to elect a leader.
constexpr Duration pause_between_members = 50ms;

/// A member that has frozen says as little as a quiet one, so no watch is trusted for longer.
constexpr Duration longest_watch = 30s;

constexpr std::string_view no_leader = "etcdserver: no leader";

async::HttpSettings http_settings_for(const Location& location) {
  return {.uses_proxies = false,
          .ca_file = location.ca_file,
          .client_certificate_file = location.certificate_file,
          .client_key_file = location.key_file,
          .connect_timeout = time_to_reach_a_member};
}

/// Empty for what is no JSON object. It does not throw, since libcurl calls it.
JsonObject object_in(std::string_view text) {
  try {
    return codec::expect_object(parse_json(text));
  } catch (const Error&) {
    return {};
  }
}

Error refusal_in(const async::HttpResponse& response, const std::string& endpoint) {
  constexpr std::size_t longest_reason = 200;
  const JsonObject body = object_in(response.body);
  const Json* message = body.if_contains("message");
  const std::string reason = message != nullptr
                                 ? codec::expect_string(*message)
                                 : valid_utf8(trim(response.body.substr(0, longest_reason)));
  if (reason.ends_with("database space exceeded")) {
    return Error(ErrorKind::limit, "etcd at {} is full, and takes no writes", endpoint)
        .with_hint(
            "raise its --quota-backend-bytes, or free space with `etcdctl compact` and `etcdctl "
            "defrag`; then run `etcdctl alarm disarm`");
  }
  ErrorKind kind = ErrorKind::failed;
  if (reason.ends_with("has been compacted")) {
    kind = ErrorKind::not_found;
  } else if (response.status >= 500 || response.status == 408 ||
             reason.ends_with("too many requests")) {
    kind = ErrorKind::disconnected;
  }
  return {kind, "etcd at {} answers with HTTP {}: {}", endpoint, response.status, reason};
}

bool is_outage(const Error& error) {
  return error.kind() == ErrorKind::disconnected || error.kind() == ErrorKind::timed_out;
}

/// Reads a watch's stream, which has one message a line, as it grows.
class WatchReader {
 public:
  explicit WatchReader(std::function<bool(const JsonObject&)> is_wanted)
      : is_wanted_(std::move(is_wanted)) {}

  bool take(std::string_view body) {
    for (std::size_t end = body.find('\n', searched_); end != std::string_view::npos;
         end = body.find('\n', line_start_)) {
      JsonObject line = object_in(body.substr(line_start_, end - line_start_));
      line_start_ = end + 1;
      JsonObject* message = line["result"].if_object();
      if (message == nullptr) return true;  // An error, after which nothing comes.
      if (!is_wanted_(*message)) continue;
      wanted = std::move(*message);
      return true;
    }
    searched_ = body.size();
    return false;
  }

  std::optional<JsonObject> wanted;

 private:
  std::function<bool(const JsonObject&)> is_wanted_;
  std::size_t line_start_ = 0;
  std::size_t searched_ = 0;
};

}  // namespace

EtcdGateway::EtcdGateway(const Location& location, std::vector<std::string> endpoints)
    : scheme_(location.ca_file.empty() && location.certificate_file.empty() ? "http" : "https"),
      endpoints_(std::move(endpoints)),
      http_(http_settings_for(location)) {}

Task<JsonObject> EtcdGateway::read(std::string method, JsonObject request) {
  return call({.method = std::move(method),
               .body = dump_json(std::move(request)),
               .timeout = time_for_first_read},
              /*may_repeat=*/true);
}

Task<JsonObject> EtcdGateway::write(std::string method, JsonObject request) {
  return call({.method = std::move(method),
               .body = dump_json(std::move(request)),
               .timeout = time_for_a_write},
              /*may_repeat=*/false);
}

Task<JsonObject> EtcdGateway::call(Attempt attempt, bool may_repeat) {
  const Duration deadline = clock_.elapsed() + time_to_find_a_member;
  for (std::size_t attempts = 1;; ++attempts) {
    auto answer = co_await async::attempt(send(attempt));
    if (answer.ok()) {
      JsonObject message = object_in(answer.value());
      if (message.contains("header")) co_return message;
      throw Error(ErrorKind::failed, "what answers at {} is not etcd", endpoints_[current_]);
    }
    const Error& error = answer.error();
    if (!is_outage(error)) throw Error(error);
    if (attempt.may_have_arrived && !may_repeat) {
      throw Error(ErrorKind::disconnected, "it is not known whether etcd made a write: {}",
                  error.message());
    }
    if (attempts >= endpoints_.size() && clock_.elapsed() >= deadline) {
      throw Error(ErrorKind::disconnected, "no member of etcd serves: {}", error.message())
          .with_hint(
              "most of its members must run; one that uses TLS needs --store-ca, and perhaps "
              "--store-cert and --store-key");
    }
    if (attempt.may_have_arrived && error.kind() == ErrorKind::timed_out) attempt.timeout *= 2;
    co_await clock_.sleep(pause_between_members);
  }
}

Task<JsonObject> EtcdGateway::watch(JsonObject request,
                                    std::function<bool(const JsonObject&)> is_wanted) {
  for (;;) {
    WatchReader reader(is_wanted);
    Attempt attempt{.method = "watch",
                    .body = dump_json(JsonObject{{"create_request", request}}),
                    .timeout = longest_watch,
                    .is_enough = std::bind_front(&WatchReader::take, &reader)};
    const auto listen = [&]() -> Task<void> { co_await send(attempt); };
    const auto ending = co_await async::attempt(async::race(listen(), until_next_turn(turns_)));
    if (reader.wanted) co_return std::move(*reader.wanted);
    if (!ending.ok() && !is_outage(ending.error())) throw Error(ending.error());
    // This finds a member that serves, or throws.
    co_await clock_.sleep(pause_between_members);
    co_await read("kv/range", {{"key", request.at("key")}, {"count_only", true}});
  }
}

Task<std::string> EtcdGateway::send(Attempt& attempt) {
  const std::size_t member = current_;
  const Duration began = clock_.elapsed();
  const bool is_watch = static_cast<bool>(attempt.is_enough);
  attempt.may_have_arrived = false;
  try {
    async::HttpResponse response = co_await http_.send(
        {.method = "POST",
         .url = fmt::format("{}://{}/v3/{}", scheme_, endpoints_[member], attempt.method),
         // A member that is cut off from the others then refuses, where it would keep silent.
         .headers = {{"Grpc-Metadata-hasleader", "true"}},
         .body = attempt.body,
         .timeout = attempt.timeout,
         .may_repeat = false,
         .before_sending = [&] { attempt.may_have_arrived = true; },
         .is_enough = attempt.is_enough});
    if (response.status == 200) co_return std::move(response.body);
    const Error refusal = refusal_in(response, endpoints_[member]);
    if (refusal.message().ends_with(no_leader)) attempt.may_have_arrived = false;
    throw Error(refusal);
  } catch (const Error& error) {
    if (is_outage(error) && !is_watch) turn_from(member);
    throw;
  } catch (const std::exception&) {
    // A caller that is less patient than the timeout must not meet the same silence again.
    if (clock_.elapsed() - began >= time_to_reach_a_member && !is_watch) turn_from(member);
    throw;
  }
}

void EtcdGateway::turn_from(std::size_t member) {
  if (current_ != member) return;
  current_ = (member + 1) % endpoints_.size();
  ++turns_;
  turned_.notify();
}

/// Also one back to the same member, where a watch would be left on a connection that is broken.
Task<void> EtcdGateway::until_next_turn(std::size_t turns) {
  while (turns_ == turns) co_await turned_.wait();
}

}  // namespace drover::store
