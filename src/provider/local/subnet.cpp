#include "provider/local/subnet.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "provider/hosted/controller_address.hpp"

namespace drover::provider {

std::string choose_private_address(long long machine, const std::set<std::string>& taken) {
  constexpr long long side = 250;
  constexpr long long count = side * side;
  for (long long step = 0; step < count; ++step) {
    const long long index = (machine % count + step) % count;
    std::string address = fmt::format("10.213.{}.{}", 1 + index / side, 1 + index % side);
    if (!taken.contains(address)) return address;
  }
  throw Error(ErrorKind::limit, "a model has room for {} local machines", count);
}

std::string hardware_address_for(const std::string& private_address) {
  std::string address = "02:00";
  for (const std::string& octet : split(private_address, '.')) {
    address += fmt::format(":{:02x}", parse_integer(octet).value());
  }
  return address;
}

std::string controller_from_machines(const std::string& listening) {
  const ControllerAddress controller(listening);
  if (controller.is_wildcard() || controller.host == "127.0.0.1" ||
      controller.host == "localhost") {
    return controller.with_host(gateway_address);
  }
  if (controller.host.starts_with("127.") || controller.host.starts_with('[')) {
    throw Error(ErrorKind::not_supported, "local machines cannot reach a controller at {}",
                listening)
        .with_hint("let it listen on 127.0.0.1, or on an IPv4 address that is not a loopback one");
  }
  return listening;
}

}  // namespace drover::provider
