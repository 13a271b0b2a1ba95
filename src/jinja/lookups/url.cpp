// The request is made by the curl program. It reads all of it from its input, so that no password
// or token is in a command line.

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/capture.hpp"
#include "base/text.hpp"
#include "data/lines.hpp"
#include "jinja/lookups/lookups.hpp"

namespace drover::jinja::lookup {
namespace {

std::string curl_setting(std::string_view name, const std::string& value) {
  if (value.find_first_of(std::string_view("\r\n\0", 3)) != value.npos) {
    throw Error(ErrorKind::invalid, "the lookup 'url' has a line break in a {}", name);
  }
  std::string line = fmt::format("{} = \"", name);
  for (const char letter : value) {
    if (letter == '"' || letter == '\\') line += '\\';
    line += letter;
  }
  return line + "\"\n";
}

Options url_options(const Call& call) {
  Dict defaults{{"validate_certs", true},
                {"split_lines", true},
                {"use_proxy", true},
                {"username", {}},
                {"password", {}},
                {"headers", Dict()},
                {"force", false},
                {"timeout", 10},
                {"http_agent", "ansible-httpget"},
                {"force_basic_auth", false},
                {"follow_redirects", "urllib2"},
                {"use_gssapi", false},
                {"use_netrc", true},
                {"unix_socket", {}},
                {"ca_path", {}},
                {"unredirected_headers", {}},
                {"ciphers", {}}};
  for (const auto& entry : Dict(defaults)) {
    const std::string& name = entry.first.as_string();
    const std::string variable = "ansible_lookup_url_" + (name == "http_agent" ? "agent" : name);
    if (const char* text = std::getenv(to_upper(variable).c_str())) defaults.set(name, text);
    if (const auto value = call.templar.variable(variable)) defaults.set(name, *value);
  }
  Options options(call, std::move(defaults));
  if (truth_of(options.get("unredirected_headers"))) {
    throw Error(ErrorKind::not_supported,
                "the option 'unredirected_headers' of the lookup 'url' is not supported")
        .with_hint("Authorization and Cookie never follow a redirect to another host");
  }
  return options;
}

std::string curl_security(const Options& options) {
  std::string settings;
  if (!options.flag("validate_certs")) settings += "insecure\n";
  if (!options.text("ca_path").empty()) settings += curl_setting("cacert", options.text("ca_path"));
  if (const Value ciphers = options.get("ciphers"); truth_of(ciphers)) {
    std::vector<std::string> names;
    for (const Value& name : ciphers.is_list() ? ciphers.as_list() : List{ciphers})
      names.push_back(text_of(name));
    settings += curl_setting("ciphers", join(names, ":"));
  }
  const bool negotiates = options.flag("use_gssapi");
  if (options.text("username").empty() && !negotiates) {
    return options.flag("use_netrc") ? settings + "netrc-optional\n" : settings;
  }
  settings += curl_setting("user", options.text("username") + ":" + options.text("password"));
  if (negotiates) return settings + "negotiate\n";
  return settings + (options.flag("force_basic_auth") ? "basic\n" : "anyauth\n");
}

std::string curl_request(const Options& options) {
  std::string settings = "silent\nshow-error\nfail\ngloboff\nlocation\n";
  settings += curl_setting("proto", "=http,https,ftp,file") + curl_security(options);
  const std::string redirects = to_lower(options.text("follow_redirects"));
  if (redirects == "none" || redirects == "no" || redirects == "false")
    settings += "max-redirs = 0\n";
  if (!options.flag("use_proxy")) settings += curl_setting("noproxy", "*");
  if (!options.text("unix_socket").empty())
    settings += curl_setting("unix-socket", options.text("unix_socket"));

  // The timeout is for silence, not for the whole transfer.
  const double seconds =
      std::clamp(std::strtod(options.text("timeout").c_str(), nullptr), 1.0, 1e6);
  settings += fmt::format("connect-timeout = {0:.0f}\nspeed-time = {0:.0f}\n", seconds);

  settings += curl_setting("user-agent", options.text("http_agent"));
  if (options.flag("force")) settings += curl_setting("header", "cache-control: no-cache");
  for (const auto& [name, value] : entries_of(options.get("headers"))) {
    settings += curl_setting("header", text_of(name) + ": " + text_of(value));
  }
  return settings;
}

std::string download(const std::string& address, const Options& options) {
  const Descriptor request = memory_file(curl_request(options) + curl_setting("url", address));
  const Descriptor complaints = memory_file("");
  Captured ended = capture_output({.argv = {"curl", "--disable", "--config", "-"},
                                   .own_session = false,
                                   .dies_with_parent = true},
                                  {.input = request.get(), .error = complaints.get()});
  if (ended.status == 0) return std::move(ended.output);
  lseek(complaints.get(), 0, SEEK_SET);
  throw Error(ErrorKind::invalid, "the lookup 'url' failed: {}",
              trim(read_to_end(complaints.get())));
}

}  // namespace

Value url(const Call& call) {
  const Options options = url_options(call);
  List texts;
  for (const Value& term : call.positional) {
    std::string text = download(term_text(call, term), options);
    if (!options.flag("split_lines")) {
      texts.emplace_back(std::move(text));
      continue;
    }
    for (std::string& line : data::bare_lines(text)) texts.emplace_back(std::move(line));
  }
  return texts;
}

}  // namespace drover::jinja::lookup
