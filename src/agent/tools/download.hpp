#pragma once

#include "agent/station/station.hpp"
#include "base/digest.hpp"

namespace drover::agent {

/// The whole of a charm's archive or a resource, checked against its digest.
template <typename Method>
Task<std::string> download(Link& link, Method method, std::string unit, std::string name) {
  std::string bytes;
  wire::uniter::Piece piece;
  for (int chunk = 0; !piece.last; ++chunk) {
    piece = co_await link.call(method, {unit, name, chunk});
    bytes += from_base64(piece.data);
  }
  if (sha256(bytes) == piece.digest) co_return bytes;
  throw Error(ErrorKind::failed, "'{}' does not match its checksum; it may just have been replaced",
              name);
}

}  // namespace drover::agent
