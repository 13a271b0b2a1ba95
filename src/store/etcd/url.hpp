#pragma once

#include "store/location.hpp"

namespace drover::store {

struct EtcdUrl {
  std::vector<std::string> endpoints;  ///< "HOST:PORT"
  std::string prefix;                  ///< With a slash at each end.
};

/// Throws `invalid` for a malformed URL, and for half of a client certificate.
EtcdUrl read_etcd_url(const Location& location);

}  // namespace drover::store
