#include "store/etcd/url.hpp"

#include <algorithm>
#include <cctype>

namespace drover::store {
namespace {

/// Every key of a transaction carries it, within the room that `most_bytes` leaves.
constexpr std::size_t longest_etcd_prefix = 128;

bool is_made_of_letters_digits_and(std::string_view others, std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           others.find(static_cast<char>(letter)) != std::string_view::npos;
  });
}

bool is_endpoint(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) return false;
  const std::string host = text.substr(0, colon);
  const long long port = parse_integer(text.substr(colon + 1)).value_or(0);
  const bool is_ipv6 = host.starts_with('[') && host.ends_with(']');
  return port > 0 && std::in_range<std::uint16_t>(port) &&
         is_made_of_letters_digits_and(is_ipv6 ? "[]:." : "-._", host);
}

Error malformed_etcd_url(const std::string& fault) {
  return Error(ErrorKind::invalid, "cannot use this store: {}", fault)
      .with_hint("write it like etcd://10.0.0.1:2379,10.0.0.2:2379,10.0.0.3:2379/drover");
}

}  // namespace

EtcdUrl read_etcd_url(const Location& location) {
  if (!location.is_etcd()) throw malformed_etcd_url("it does not start with etcd://");
  if (location.url.find('@') != std::string::npos) {
    throw Error(ErrorKind::invalid, "drover does not log in to etcd with a name and a password")
        .with_hint("use a client certificate: --store-cert and --store-key");
  }
  if (location.certificate_file.empty() != location.key_file.empty()) {
    throw Error(ErrorKind::invalid, "--store-cert and --store-key go together");
  }

  std::string rest = location.url.substr(location.url.find("//") + 2);
  while (rest.ends_with('/')) rest.pop_back();
  const std::size_t slash = rest.find('/');
  if (slash == std::string::npos) throw malformed_etcd_url("it has no prefix for drover's keys");

  EtcdUrl url{.endpoints = split(rest.substr(0, slash), ','), .prefix = rest.substr(slash) + "/"};
  for (const std::string& endpoint : url.endpoints) {
    if (!is_endpoint(endpoint))
      throw malformed_etcd_url(fmt::format("'{}' is not HOST:PORT", endpoint));
  }
  if (url.prefix.size() > longest_etcd_prefix ||
      !is_made_of_letters_digits_and("-._/", url.prefix)) {
    throw malformed_etcd_url(fmt::format(
        "a prefix has at most {} letters, digits and signs of '-._/'", longest_etcd_prefix));
  }
  return url;
}

}  // namespace drover::store
