#pragma once

// The SOAP messages of a remote shell, as [MS-WSMV] gives them.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace drover::remote {

/// The smallest default of `MaxEnvelopeSizekb` in any Windows.
constexpr std::size_t largest_wsman_envelope = 150 * 1024;

/// What fits into that, as base64 and beside the headers.
constexpr std::size_t largest_wsman_input = 108'000;

struct WsmanRequest {
  std::string action;
  std::string shell;
  std::string options;  ///< XML.
  std::string body;     ///< XML.
};

struct WsmanCommandId {
  std::string shell;
  std::string command;
};

WsmanRequest create_shell_request();
WsmanRequest delete_shell_request(const std::string& shell);
WsmanRequest command_request(const std::string& shell, const std::string& line);

/// No bytes mean the end of the input.
WsmanRequest send_request(const WsmanCommandId& id, std::string_view bytes);
WsmanRequest receive_request(const WsmanCommandId& id);

/// Ends the command if it still runs, and frees the shell for the next.
WsmanRequest terminate_request(const WsmanCommandId& id);

std::string wsman_envelope(const WsmanRequest& request, const std::string& url,
                           const std::string& uuid, Duration operation_timeout);

struct WsmanFault {
  /// Windows' numbers for those that a client acts on.
  enum Code : std::uint32_t {
    access_denied = 5,
    broken_pipe = 109,
    busy = 170,
    pipe_closing = 232,
    timed_out = 0x80338029,
    no_such_shell = 0x8033805b,
    too_many_operations = 0x803381a6,
  };

  std::uint32_t code = 0;
  std::string subcode;  ///< Without its prefix: "QuotaLimit".
  std::string reason;
};

/// Whichever of these the answer holds.
struct WsmanAnswer {
  struct Output {
    bool is_error = false;
    std::string bytes;
  };

  std::optional<WsmanFault> fault;
  std::string shell;
  std::string command;
  std::vector<Output> outputs;
  std::optional<int> status;  ///< Once the command is done.

  bool has_fault(WsmanFault::Code code) const { return fault && fault->code == code; }
};

/// Nothing if it is no SOAP envelope, or a malformed one.
std::optional<WsmanAnswer> parse_wsman_answer(std::string_view xml);

}  // namespace drover::remote
