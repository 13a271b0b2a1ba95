#include "provider/hosted/controller_address.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "wire/networks.hpp"

namespace drover::provider {

ControllerAddress::ControllerAddress(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  if (colon == std::string::npos) {
    throw Error(ErrorKind::invalid, "the controller's address '{}' is not HOST:PORT", address);
  }
  host = address.substr(0, colon);
  port = address.substr(colon + 1);
}

std::string ControllerAddress::with_ip(const std::string& other) const {
  return with_host(wire::is_ipv6(other) ? "[" + other + "]" : other);
}

std::string ControllerAddress::as_stated(const std::string& given) const {
  if (wire::is_ip_address(given)) return with_ip(given);
  if (given.find(':') != std::string::npos) {
    const ControllerAddress stated(given);
    const long long number = parse_integer(stated.port).value_or(0);
    if (wire::is_ip_address(stated.ip()) && number > 0 && number <= 0xFFFF) {
      return stated.with_ip(stated.ip());
    }
  }
  throw Error(ErrorKind::invalid,
              "the provider option 'controller-address' must be an IP address, as IP or IP:PORT, "
              "and not '{}': agents look up no names",
              given);
}

}  // namespace drover::provider
