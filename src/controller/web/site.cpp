#include "controller/web/site.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace drover::controller::web {
namespace {

constexpr const char* front_page = "index.html";

/// With any port, since `ssh -L` may choose another. Any other name may be one that a stranger has
/// pointed at this host.
bool is_loopback_host(const std::string& host) {
  return std::ranges::any_of(std::array{"127.0.0.1", "localhost", "[::1]"}, [&](std::string name) {
    if (host == name) return true;
    name += ':';
    return host.starts_with(name) && parse_integer(host.substr(name.size())).has_value();
  });
}

bool is_plain_file_name(const std::string& name) {
  constexpr std::size_t longest = 200;
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
  };
  return name.size() <= longest && !name.starts_with('.') && std::ranges::all_of(name, is_plain);
}

std::string content_type_of(const fs::path& file) {
  static const std::map<std::string, std::string> types{{".html", "text/html; charset=utf-8"},
                                                        {".js", "text/javascript; charset=utf-8"},
                                                        {".css", "text/css; charset=utf-8"},
                                                        {".txt", "text/plain; charset=utf-8"},
                                                        {".json", "application/json"},
                                                        {".map", "application/json"},
                                                        {".svg", "image/svg+xml"},
                                                        {".png", "image/png"},
                                                        {".ico", "image/x-icon"},
                                                        {".woff2", "font/woff2"}};
  const auto found = types.find(file.extension());
  return found == types.end() ? "application/octet-stream" : found->second;
}

}  // namespace

std::optional<Response> refusal_of(const Request& request) {
  const std::string host = to_lower(request.header("host"));
  if (!is_loopback_host(host)) {
    return Response{.code = Code::forbidden,
                    .body =
                        "This server answers only as 127.0.0.1 or localhost. From another machine, "
                        "reach it through `ssh -L`.\n"};
  }
  if (request.headers.contains("origin") &&
      to_lower(request.header("origin")) != "http://" + host) {
    return Response{.code = Code::forbidden, .body = "Other sites may not call this server.\n"};
  }
  if (request.method != "GET" && request.method != "HEAD") {
    return Response{.code = Code::method_not_allowed,
                    .body = "This server takes only GET and HEAD.\n",
                    .headers = {{"Allow", "GET, HEAD"}}};
  }
  return std::nullopt;
}

Response page_file(const fs::path& folder, const std::string& path) {
  if (const std::optional<Error> fault = path == "/" ? fault_in_page(folder) : std::nullopt) {
    return {.code = Code::unavailable, .body = fault->render()};
  }
  if (path.starts_with('/') && is_plain_file_name(path.substr(1))) {
    const fs::path file = folder / (path == "/" ? front_page : path.substr(1));
    if (fs::is_regular_file(file)) {
      return {.body = read_file(file), .content_type = content_type_of(file)};
    }
  }
  return {.code = Code::not_found, .body = "There is no such file.\n"};
}

std::optional<Error> fault_in_page(const fs::path& folder) {
  if (fs::is_regular_file(folder / front_page)) return std::nullopt;
  return Error(ErrorKind::not_found, "the dashboard's files are missing from {}", folder.string())
      .with_hint("`./dev build` makes them; keep drover's bin and libexec folders side by side");
}

std::string bearer_token_in(const Request& request) {
  constexpr std::string_view scheme = "bearer ";
  const std::string given = request.header("authorization");
  return to_lower(given).starts_with(scheme) ? trim(given.substr(scheme.size())) : "";
}

Response guarded(Response response) {
  response.headers.insert({{"Content-Security-Policy",
                            "default-src 'self'; img-src 'self' data:; object-src 'none'; "
                            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
                           {"X-Content-Type-Options", "nosniff"},
                           {"Referrer-Policy", "no-referrer"},
                           {"Cross-Origin-Opener-Policy", "same-origin"},
                           {"Cross-Origin-Resource-Policy", "same-origin"},
                           {"Cache-Control", "no-store"}});
  return response;
}

}  // namespace drover::controller::web
