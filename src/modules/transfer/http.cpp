#include "modules/transfer/http.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/module.hpp"

namespace drover::modules {
namespace {

HttpClient http_client_in_use = nullptr;

auto is_header_called(std::string_view name) {
  return [wanted = to_lower(name)](const auto& entry) { return to_lower(entry.first) == wanted; };
}

}  // namespace

bool HttpHeaders::has(std::string_view name) const {
  return std::ranges::any_of(entries, is_header_called(name));
}

std::string HttpHeaders::get(std::string_view name) const {
  const auto is_wanted = is_header_called(name);
  std::vector<std::string> values;
  for (const auto& entry : entries) {
    if (is_wanted(entry)) values.push_back(entry.second);
  }
  return join(values, ", ");
}

void HttpHeaders::set(const std::string& name, std::string value) {
  erase(name);
  entries.emplace_back(name, std::move(value));
}

void HttpHeaders::set_if_missing(const std::string& name, std::string value) {
  if (!has(name)) entries.emplace_back(name, std::move(value));
}

void HttpHeaders::erase(std::string_view name) {
  std::erase_if(entries, is_header_called(name));
}

std::string HttpResponse::summary() const {
  if (!is_success()) return fmt::format("HTTP Error {}: {}", status, valid_utf8(reason));
  const bool has_length = headers.has("Content-Length");
  return fmt::format("OK ({} bytes)", has_length ? headers.get("Content-Length") : "unknown");
}

void use_http_client(HttpClient client) {
  http_client_in_use = client;
}

HttpResponse send_http(const HttpRequest& request, const BodySink& sink) {
  if (is_ftp_url(request.url)) leave_to_python("drover does not download over ftp");
  if (http_client_in_use == nullptr) {
    throw Error(ErrorKind::internal, "this call downloads, but was not sent to drover-agent");
  }
  return http_client_in_use(request, sink);
}

bool is_ftp_url(std::string_view url) {
  return to_lower(url).starts_with("ftp://");
}

std::optional<std::string> header_parameter(std::string_view value, std::string_view name) {
  const data::Regex parameter(R"re(([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;,\s]*)))re",
                              {.bytes = true});
  for (const data::RegexMatch& match : parameter.find_all(value)) {
    if (to_lower(*match.groups[1]) != name) continue;
    if (!match.groups[2]) return std::string(*match.groups[3]);
    return data::Regex(R"(\\(.))", {.bytes = true}).substitute(*match.groups[2], R"(\1)").first;
  }
  return std::nullopt;
}

}  // namespace drover::modules
