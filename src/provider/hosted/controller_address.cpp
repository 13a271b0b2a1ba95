#include "provider/hosted/controller_address.hpp"

#include "base/error.hpp"

namespace drover::provider {

ControllerAddress::ControllerAddress(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  if (colon == std::string::npos) {
    throw Error(ErrorKind::invalid, "the controller's address '{}' is not HOST:PORT", address);
  }
  host = address.substr(0, colon);
  port = address.substr(colon + 1);
}

}  // namespace drover::provider
