#pragma once

#include <string>

#include "base/codec.hpp"

namespace drover::store {

/// Which store, as the user wrote it.
struct Location {
  std::string url;  ///< "etcd://HOST:PORT,.../PREFIX", or the path of a SQLite file.

  // Any of these turns on TLS to etcd.
  std::string ca_file;
  std::string certificate_file;
  std::string key_file;

  bool is_etcd() const { return url.starts_with("etcd://"); }
  bool operator==(const Location&) const = default;
};
DROVER_FIELDS(Location, url, ca_file, certificate_file, key_file)

}  // namespace drover::store
