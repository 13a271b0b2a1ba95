// URLs as Python's urllib.parse reads them.

#include <algorithm>

#include "base/text.hpp"
#include "data/regex.hpp"
#include "data/scanning.hpp"
#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"

namespace drover::jinja::ansible {

namespace {

struct Url {
  std::string scheme;
  std::string location;
  std::string path;
  std::string query;
  std::string fragment;
};

/// None if a bracket in its host is not closed.
std::optional<Url> parse_url(std::string text) {
  std::erase_if(text,
                [](char letter) { return letter == '\t' || letter == '\r' || letter == '\n'; });
  const data::Regex shape(
      R"([\x00- ]*(?:([A-Za-z][-+.A-Za-z0-9]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?)",
      {.bytes = true});
  const auto found = shape.full_match(text);
  if (!found) return std::nullopt;
  const auto part = [&](std::size_t group) {
    return std::string(found->groups[group].value_or(""));
  };
  Url url{to_lower(part(1)), part(2), part(3), part(4), part(5)};
  if (std::ranges::count(url.location, '[') != std::ranges::count(url.location, ']')) {
    return std::nullopt;
  }
  return url;
}

Value port_number(std::string_view text) {
  if (text.empty()) return nullptr;
  const long long port = parse_integer(text).value_or(-1);
  if (port < 0 || port > 65535) {
    throw Error(ErrorKind::invalid, "a URL's port is a number from 0 to 65535");
  }
  return port;
}

Dict url_components(const Url& url) {
  const data::Regex shape(R"((?:([^:]*)(?::(.*))?@)?(?:\[([^\]@]*)\]|([^:@]*))(?::([^@]*))?)",
                          {.bytes = true});
  const auto found = shape.full_match(url.location);
  if (!found) throw Error(ErrorKind::invalid, "Invalid IPv6 URL");
  const auto& groups = found->groups;
  const auto part = [&](std::size_t group) {
    const auto& text = groups[group];
    return text ? Value(*text) : Value();
  };
  const std::string_view host = groups[3].value_or(groups[4].value_or(""));
  const std::size_t zone = std::min(host.find('%'), host.size());
  const std::string hostname = to_lower(host.substr(0, zone)).append(host.substr(zone));
  return {{"fragment", url.fragment}, {"hostname", hostname.empty() ? Value() : hostname},
          {"netloc", url.location},   {"password", part(2)},
          {"path", url.path},         {"port", port_number(groups[5].value_or(""))},
          {"query", url.query},       {"scheme", url.scheme},
          {"username", part(1)}};
}

Value urlsplit_filter(const Call& call) {
  const auto [text, wanted] = call.bind({"value", {"query", ""}});
  const std::optional<Url> url = parse_url(text.as_string());
  if (!url) throw Error(ErrorKind::invalid, "Invalid IPv6 URL");
  Dict components = url_components(*url);
  if (!truth_of(wanted)) return components;
  if (const Value* component = components.find_key(wanted)) return *component;

  std::vector<std::string> names;
  for (const auto& [name, value] : components) names.push_back(name.as_string());
  throw Error(ErrorKind::invalid, "urlsplit: unknown URL component: {}", text_of(wanted))
      .with_nearest(text_of(wanted), names);
}

Value urldecode_filter(const Call& call) {
  const Value text = sole_input(call);
  std::string decoded;
  for (std::string_view rest = text.as_string(); !rest.empty();) {
    const char letter = rest.front();
    rest.remove_prefix(1);
    const auto byte = letter == '%' ? data::take_digits(rest, 2, 16) : std::nullopt;
    const char meant = letter == '+' ? ' ' : letter;
    decoded += byte ? static_cast<char>(*byte) : meant;
  }
  return decoded;
}

/// None unless the input is a URI, with one of the schemes if any are given.
std::optional<Url> accepted_uri(const Call& call) {
  const auto [text, schemes] = call.bind({"value", {"schemes", nullptr}});
  std::optional<Url> url = text.is_string() ? parse_url(text.as_string()) : std::nullopt;
  if (url && truth_of(schemes) && !call.test("in", {url->scheme, schemes})) return std::nullopt;
  return url;
}

Value url_test(const Call& call) {
  const std::optional<Url> url = accepted_uri(call);
  return url && (!url->location.empty() || url->scheme == "file");
}

Value urn_test(const Call& call) {
  const std::optional<Url> url = accepted_uri(call);
  return url && url->scheme == "urn";
}

}  // namespace

Functions url_filters() {
  return {{"urldecode", {urldecode_filter}}, {"urlsplit", {urlsplit_filter}}};
}

Functions url_tests() {
  return {
      {"uri", {[](const Call& call) { return accepted_uri(call).has_value(); }}},
      {"url", {url_test}},
      {"urn", {urn_test}},
  };
}

}  // namespace drover::jinja::ansible
