#pragma once

// The user's calls on the controller's web server, which serves the dashboard and the metrics.

#include "base/time.hpp"
#include "wire/envelope.hpp"

namespace drover::wire::controller {

constexpr Duration usual_token_life = 12h;
constexpr Duration longest_token_life = 24h * 30;

struct OpenWeb {
  std::string model;        ///< Whose dashboard the token is for. Empty for the metrics.
  std::optional<int> port;  ///< None keeps the present one, or takes any.
  std::int64_t valid_ms = usual_token_life.count();
};
DROVER_FIELDS(OpenWeb, model, port, valid_ms)

struct WebPass {
  std::string address;  ///< "127.0.0.1:PORT"
  std::string token;
  std::optional<Timestamp> expires;
  std::optional<Fault> missing_page;  ///< Why a browser will not get the page, if it will not.
};
DROVER_FIELDS(WebPass, address, token, expires, missing_page)

/// The server then stays open, across restarts too.
inline constexpr Method<OpenWeb, WebPass> open_web{"Controller", "OpenWeb"};

/// Ends its connections, and makes every token that was given out worthless.
inline constexpr Method<Nothing, Nothing> close_web{"Controller", "CloseWeb"};

}  // namespace drover::wire::controller
