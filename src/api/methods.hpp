#pragma once

#include "wire/envelope.hpp"

namespace drover::api {

/// Whether it calls any of these methods.
template <typename... Methods>
bool is_call_of(const wire::Request& request, Methods... methods) {
  return ((request.facade == methods.facade && request.method == methods.name) || ...);
}

}  // namespace drover::api
