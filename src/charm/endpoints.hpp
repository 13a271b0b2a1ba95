#pragma once

#include <array>
#include <string>
#include <string_view>

#include "charm/metadata.hpp"

namespace drover::charm {

/// "web" or "web:db".
struct EndpointName {
  std::string application;
  std::string endpoint;  ///< Empty if it is to be inferred.
};

EndpointName parse_endpoint_name(std::string_view text);

/// The one relation that two names can mean, the provider first. Explicit endpoints match before
/// the implicit one. Throws `invalid` if there is none, saying why, or several, listing them.
std::array<wire::Side, 2> infer_relation(const EndpointName& first, const Metadata& first_charm,
                                         const EndpointName& second, const Metadata& second_charm);

}  // namespace drover::charm
