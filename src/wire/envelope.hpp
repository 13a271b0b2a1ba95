#pragma once

// Every API message is a Request or a Reply, as JSON. docs/reference/api.md describes the protocol.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/codec.hpp"

namespace drover::wire {

constexpr std::size_t largest_message = 64 * 1024 * 1024;

/// An `Error` on the wire.
struct Fault {
  ErrorKind kind = ErrorKind::internal;
  std::string message;
  std::string hint;

  static Fault of(const Error& error) {
    return {error.kind(), valid_utf8(error.message()), valid_utf8(error.hint())};
  }
  Error error() const { return Error(kind, "{}", message).with_hint("{}", hint); }
};
DROVER_FIELDS(Fault, kind, message, hint)

struct Request {
  std::uint64_t id = 0;
  std::string facade;
  int version = 0;
  std::string method;
  std::vector<Json> items;
  bool wants_reply = true;
};
DROVER_FIELDS(Request, id, facade, version, method, items, wants_reply)

struct ItemResult {
  Json result;
  std::optional<Fault> error;
};
DROVER_FIELDS(ItemResult, result, error)

/// Has one result for each item, or one error for the whole call.
struct Reply {
  std::uint64_t id = 0;
  std::vector<ItemResult> results;
  std::optional<Fault> error;

  static Reply refusal(std::uint64_t id, const Error& error) {
    return {.id = id, .error = Fault::of(error)};
  }
};
DROVER_FIELDS(Reply, id, results, error)

/// A method's name together with its types, so that caller and facade cannot disagree.
template <typename Given, typename Returned>
struct Method {
  using In = Given;
  using Out = Returned;

  const char* facade;
  const char* name;
  int version = 1;
};

}  // namespace drover::wire
