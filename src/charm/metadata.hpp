#pragma once

#include <map>
#include <string>
#include <vector>

#include "charm/config.hpp"
#include "wire/entities.hpp"

namespace drover::charm {

/// What the model needs to know of a charm. It is stored, so fields are only ever added.
struct Metadata {
  std::string name;
  int revision = 0;
  bool subordinate = false;

  /// With the implicit `juju-info` last, unless the charm has an endpoint of that name.
  std::vector<wire::Endpoint> endpoints;
  std::vector<std::string> extra_bindings;
  Options options;
};
DROVER_FIELDS(Metadata, name, revision, subordinate, endpoints, extra_bindings, options)

}  // namespace drover::charm
