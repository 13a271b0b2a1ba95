#pragma once

#include "async/clock.hpp"
#include "async/http.hpp"
#include "store/location.hpp"

namespace drover::store {

/// etcd's JSON gateway, at whichever member answers. It stays with one until that fails.
///
/// Calls throw `disconnected` if no member serves, `limit` if etcd is full or an answer is too
/// large, `not_found` for a compacted revision, and `denied`, `invalid` or `failed` for a refusal.
class EtcdGateway {
 public:
  EtcdGateway(const Location& location, std::vector<std::string> endpoints);

  /// For a request that may be made twice.
  Task<JsonObject> read(std::string method, JsonObject request);

  /// Goes on to another member only while it is sure that none has taken the request. After
  /// `disconnected`, it may have been carried out, or may be yet.
  Task<JsonObject> write(std::string method, JsonObject request);

  /// Gives the first message of a watch for which `is_wanted` holds, however long that takes. The
  /// watch is made again after a break. `is_wanted` runs on another thread.
  Task<JsonObject> watch(JsonObject request, std::function<bool(const JsonObject&)> is_wanted);

 private:
  /// One request to one member.
  struct Attempt {
    std::string method;
    std::string body;
    Duration timeout = 0ms;
    std::function<bool(std::string_view)> is_enough;
    bool may_have_arrived = false;
  };

  Task<JsonObject> call(Attempt attempt, bool may_repeat);
  Task<std::string> send(Attempt& attempt);
  void turn_from(std::size_t member);
  Task<void> until_next_turn(std::size_t turns);

  std::string scheme_;
  std::vector<std::string> endpoints_;
  std::size_t current_ = 0;
  std::size_t turns_ = 0;
  async::Signal turned_;
  async::HttpClient http_;
  async::SystemClock clock_;
};

}  // namespace drover::store
