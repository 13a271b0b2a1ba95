#include "modules/transfer/url.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

int usual_port(const std::string& scheme) {
  return scheme == "https" ? 443 : 80;
}

bool is_visible_ascii(unsigned char letter) {
  return letter > ' ' && letter <= '~';
}

std::string percent_encoded(std::string_view text, bool (*stays)(unsigned char)) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    encoded += stays(byte) ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string text_of_group(const data::RegexMatch& match, std::size_t group) {
  return std::string(match.groups.at(group).value_or(""));
}

void read_authority(std::string_view authority, Url& url) {
  const auto parts =
      data::Regex(R"((?:([^:]*)(?::(.*))?@)?(?:\[([0-9a-fA-F:.]+)\]|([\w.-]*))(?::(\d*))?)",
                  {.bytes = true})
          .full_match(authority);
  if (!parts) throw Error(ErrorKind::invalid, "the URL's host or port is not valid");
  if (parts->groups[1]) url.user = percent_decoded(*parts->groups[1]);
  url.password = percent_decoded(text_of_group(*parts, 2));
  url.host = to_lower(text_of_group(*parts, 3) + text_of_group(*parts, 4));
  if (url.host.empty() && url.scheme != "file") {
    throw Error(ErrorKind::invalid, "the URL has no host");
  }
  const std::string digits = text_of_group(*parts, 5);
  const long long port =
      digits.empty() ? usual_port(url.scheme) : parse_integer(digits).value_or(0);
  if (port < 1 || port > 65535) throw Error(ErrorKind::invalid, "the URL's port is not valid");
  url.port = static_cast<int>(port);
}

std::string host_as_written(const std::string& host) {
  return host.find(':') == host.npos ? host : "[" + host + "]";
}

}  // namespace

std::string Url::authority() const {
  return port == usual_port(scheme) ? host_as_written(host) : host_and_port();
}

std::string Url::host_and_port() const {
  return fmt::format("{}:{}", host_as_written(host), port);
}

Url parse_url(std::string_view text) {
  const std::string bare = trim(text);
  // A file's name may have spaces, and goes into no request.
  const unsigned char lowest = bare.starts_with("file:") ? ' ' : '!';
  if (std::ranges::any_of(bare, [&](unsigned char letter) { return letter < lowest; })) {
    throw Error(ErrorKind::invalid, "a URL can't contain control characters or spaces")
        .with_hint("write a space as %20, or use the filter urlencode");
  }
  const auto parts =
      data::Regex(R"(([a-zA-Z][\w+.-]*):(?://([^/?#]*)|(?=/))([^?#]*)([^#]*).*)", {.bytes = true})
          .full_match(bare);
  if (!parts) {
    throw Error(ErrorKind::invalid, "unknown url type").with_hint("start it with https://");
  }
  Url url{.scheme = to_lower(text_of_group(*parts, 1)),
          .path = percent_encoded(text_of_group(*parts, 3), is_visible_ascii),
          .query = percent_encoded(text_of_group(*parts, 4), is_visible_ascii)};
  read_authority(text_of_group(*parts, 2), url);
  return url;
}

Url resolve_url(const Url& base, std::string_view link) {
  const std::string text = percent_encoded(link.substr(0, link.find('#')), is_visible_ascii);
  if (data::Regex(R"([a-zA-Z][\w+.-]*:)").match(text)) return parse_url(text);
  if (text.starts_with("//")) return parse_url(base.scheme + ":" + text);

  Url url = base;
  const std::string path = text.substr(0, text.find('?'));
  if (!text.empty()) url.query = text.substr(path.size());
  if (path.empty()) return url;
  const std::string folder =
      base.path.empty() ? "/" : base.path.substr(0, base.path.rfind('/') + 1);
  url.path = path.starts_with('/') ? path : folder + path;
  if (url.path.find("/.") != url.path.npos) url.path = fs::path(url.path).lexically_normal();
  return url;
}

std::string last_name_in_url(std::string_view text) {
  const std::string address(text.substr(0, text.find_first_of("?#")));
  const std::size_t slashes = address.find("//");
  const bool has_path = slashes == address.npos || address.rfind('/') > slashes + 1;
  const std::string name = has_path ? base_name(address) : "";
  return name == "." || name == ".." ? "" : name;
}

std::string without_password(std::string_view url) {
  const data::Regex password(R"(^([^/]*//[^/:]*:)[^/]*@)", {.bytes = true});
  return password.substitute(url, R"(\1********@)").first;
}

bool is_in_domain(std::string_view host, std::string_view domain) {
  if (domain.starts_with('.')) domain.remove_prefix(1);
  return !domain.empty() && (host == domain || host.ends_with("." + std::string(domain)));
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    if (text[at] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end()) {
      decoded += static_cast<char>(byte);
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

std::string form_encoded(std::string_view text) {
  std::string encoded = percent_encoded(text, [](unsigned char letter) {
    constexpr std::string_view marks = " _.-~";
    return std::isalnum(letter) != 0 || marks.find(static_cast<char>(letter)) != marks.npos;
  });
  std::ranges::replace(encoded, ' ', '+');
  return encoded;
}

}  // namespace drover::modules
