#include "modules/transfer/web_options.hpp"

#include <algorithm>
#include <chrono>

#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/files/attributes.hpp"
#include "modules/system/local_time.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/url.hpp"

namespace drover::modules {

std::vector<Option> with_web_options(std::vector<Option> options, const char* user_alias) {
  using enum OptionType;
  options.insert(options.end(),
                 {{.name = "url", .required = true},
                  {.name = "headers", .type = dict},
                  {.name = "http_agent"},
                  {.name = "force", .type = flag},
                  {.name = "url_username", .aliases = {user_alias}},
                  {.name = "url_password", .aliases = {"password"}},
                  {.name = "force_basic_auth", .type = flag},
                  {.name = "use_netrc", .type = flag, .fallback = true},
                  {.name = "use_gssapi", .type = flag, .fallback = false, .needs_python = true},
                  {.name = "unredirected_headers", .type = list, .elements = string},
                  {.name = "validate_certs", .type = flag, .fallback = true},
                  {.name = "client_cert", .type = path},
                  {.name = "client_key", .type = path},
                  {.name = "ciphers", .type = list, .elements = string},
                  {.name = "use_proxy", .type = flag, .fallback = true},
                  {.name = "decompress", .type = flag, .fallback = true}});
  return with_file_options(std::move(options));
}

HttpRequest request_from_options(const Arguments& args) {
  constexpr std::int64_t longest_timeout = 1'000'000;
  HttpRequest request{.url = args.text("url"),
                      .user = args.text("url_username"),
                      .password = args.text("url_password"),
                      .sends_password_unasked = args.flag("force_basic_auth"),
                      .uses_netrc = args.flag("use_netrc"),
                      .unredirected_headers = args.texts("unredirected_headers"),
                      .tls = {.validate_certs = args.flag("validate_certs"),
                              .client_cert = args.text("client_cert"),
                              .client_key = args.text("client_key"),
                              .ciphers = join(args.texts("ciphers"), ":")},
                      .uses_proxy = args.flag("use_proxy"),
                      .decompresses = args.flag("decompress"),
                      .timeout_seconds = static_cast<int>(
                          std::clamp<std::int64_t>(args.integer("timeout"), 1, longest_timeout))};
  if (const data::Value headers = args.value("headers"); headers.is_dict()) {
    for (const auto& [name, value] : headers.as_dict()) {
      request.headers.set(data::to_str(name), data::to_str(value));
    }
  }
  if (args.has("http_agent")) request.headers.set_if_missing("User-Agent", args.text("http_agent"));
  if (args.flag("force")) request.headers.set_if_missing("Cache-Control", "no-cache");
  return request;
}

void ask_only_if_newer(HttpRequest& request, const std::string& path) {
  const std::optional<FileStatus> status = target_status(path);
  if (!status || !S_ISREG(status->st_mode)) return;
  request.headers.set_if_missing(
      "If-Modified-Since", format_moment("%a, %d %b %Y %H:%M:%S GMT", status->st_mtime, gmtime_r));
}

std::string file_name_for(const HttpResponse& response) {
  const std::string disposition = response.headers.get("Content-Disposition");
  std::string name = header_parameter(disposition, "filename").value_or("");
  if (const auto encoded = header_parameter(disposition, "filename*"); encoded && name.empty()) {
    name = percent_decoded(encoded->substr(encoded->rfind('\'') + 1));  // UTF-8''NAME
  }
  name = base_name(name);
  if (name.empty() || name == "." || name == ".." || name.find('\0') != name.npos) {
    name = last_name_in_url(response.url);
  }
  return name.empty() ? "index.html" : name;
}

HttpResponse send_timed(Context& context, const HttpRequest& request, const BodySink& sink) {
  const auto note_time = [&context, start = std::chrono::steady_clock::now()] {
    context.result.set("elapsed",
                       (std::chrono::steady_clock::now() - start) / std::chrono::seconds(1));
  };
  try {
    HttpResponse response = send_http(request, sink);
    note_time();
    return response;
  } catch (const Error&) {
    note_time();
    throw;
  }
}

}  // namespace drover::modules
