#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "data/secret_mask.hpp"
#include "modules/files/encoding.hpp"
#include "modules/files/writing.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/catalog.hpp"
#include "modules/transfer/spool.hpp"
#include "modules/transfer/url.hpp"
#include "modules/transfer/web_options.hpp"

namespace drover::modules {
namespace {

/// The status of a request that got no answer.
constexpr int no_http_status = -1;

/// From a dict, or a list of pairs. A value may be a list, and None is left out.
std::string encoded_form(const data::Value& form) {
  const auto refuse = [] {
    return Error(ErrorKind::invalid, "failed to parse body as form_urlencoded")
        .with_hint("give a dict, or a list of pairs");
  };
  std::vector<std::string> fields;
  const auto add = [&](const data::Value& name, const data::Value& values) {
    for (const data::Value& value : values.is_list() ? values.as_list() : data::List(1, values)) {
      if (value.is_none()) continue;
      fields.push_back(form_encoded(data::to_str(name)) + "=" + form_encoded(data::to_str(value)));
    }
  };
  if (form.is_dict()) {
    for (const auto& [name, values] : form.as_dict()) add(name, values);
  } else if (form.is_list()) {
    for (const data::Value& pair : form.as_list()) {
      if (!pair.is_list() || pair.as_list().size() != 2) throw refuse();
      add(pair.as_list()[0], pair.as_list()[1]);
    }
  } else {
    throw refuse();
  }
  return join(fields, "&");
}

std::string encoded_body(const data::Value& body, const std::string& format) {
  if (body.is_string()) return body.as_string();
  if (format == "json") return data::write_json(body);
  if (format == "form-urlencoded") return encoded_form(body);
  if (!body.is_dict() && !body.is_list()) return data::to_str(body);
  throw Error(ErrorKind::invalid, "a body that is a {} has no raw form", body.type_name())
      .with_hint("set body_format to json or form-urlencoded");
}

HttpBody body_of_bytes(std::string bytes) {
  const std::size_t size = bytes.size();
  return {.content = [bytes = std::move(bytes)](const auto& take) { take(bytes); }, .size = size};
}

std::optional<HttpBody> body_for_uri(const Arguments& args) {
  if (args.has("_content")) return body_of_bytes(args.text("_content"));
  if (const std::string& source = args.text("src"); !source.empty()) {
    if (!fs::is_regular_file(source) || !is_readable(source)) {
      throw Error(ErrorKind::not_found, "Unable to open source file {}", source);
    }
    return HttpBody{.content = content_of_file(source), .size = fs::file_size(source)};
  }
  // As in Ansible, JSON that is not given is null.
  if (!args.has("body") && args.text("body_format") != "json") return std::nullopt;
  return body_of_bytes(encoded_body(args.value("body"), args.text("body_format")));
}

Redirects redirects_called(const std::string& name) {
  if (name == "all" || name == "yes") return Redirects::all;
  if (name == "none" || name == "no") return Redirects::none;
  return name == "safe" ? Redirects::safe : Redirects::customary;
}

HttpRequest request_for_uri(const Arguments& args) {
  HttpRequest request = request_from_options(args);
  request.method = to_upper(args.text("method"));
  if (!data::Regex("[A-Z]+").full_match(request.method)) {
    throw Error(ErrorKind::invalid, "the method must be a single word, such as GET or POST");
  }
  request.body = body_for_uri(args);
  request.redirects = redirects_called(args.text("follow_redirects"));
  request.tls.ca_path = args.text("ca_path");
  request.unix_socket = args.text("unix_socket");
  if (args.text("body_format") == "json") {
    request.headers.set_if_missing("Content-Type", "application/json");
  } else if (args.text("body_format") == "form-urlencoded") {
    request.headers.set_if_missing("Content-Type", "application/x-www-form-urlencoded");
  }
  if (!args.flag("force")) ask_only_if_newer(request, args.text("dest"));
  return request;
}

/// A server's header must not pass for a field that steers the play, such as `ansible_facts`.
bool is_reserved_field(const std::string& name) {
  constexpr auto reserved = std::to_array<std::string_view>(
      {"changed", "failed", "skipped", "unreachable", "rc", "results", "diff", "warnings",
       "deprecations", "exception", "invocation", "path", "dest", "json", "content", "finished"});
  return name.starts_with('_') || name.starts_with("ansible_") ||
         std::ranges::count(reserved, name) > 0;
}

void report_response(data::Dict& result, const HttpResponse& response) {
  for (const auto& [name, value] : response.headers.entries) {
    std::string field = to_lower(name);
    std::ranges::replace(field, '-', '_');
    if (!is_reserved_field(field)) result.set(field, response.headers.get(name));
  }
  if (response.headers.has("Location")) {
    const std::string location = response.headers.get("Location");
    const bool is_relative = location.find(':') >= location.find_first_of("/?#");
    if (is_relative && !location.starts_with("//")) {
      result.set("location", resolve_url(parse_url(response.url), location).text());
    }
  }
  result.update({{"status", response.status},
                 {"url", response.url},
                 {"redirected", response.is_redirected},
                 {"msg", response.summary()}});
  if (!response.is_success()) return;

  data::Dict cookies;
  std::vector<std::string> pairs;
  for (const auto& [name, value] : response.cookies) {
    cookies.set(name, value);
    pairs.push_back(name + "=" + value);
  }
  result.update({{"cookies", std::move(cookies)}, {"cookies_string", join(pairs, "; ")}});
}

bool is_json_type(const std::string& content_type) {
  const data::Regex json(R"(\s*[\w.+-]+/([\w.+-]+\+)?(json|javascript)\s*([;,]|$))",
                         {.ignore_case = true, .bytes = true});
  return json.match(content_type).has_value();
}

std::string text_of_body(const Content& body, const std::string& content_type) {
  std::string bytes;
  body([&](std::string_view piece) { bytes += piece; });
  const std::optional<std::string> charset = header_parameter(content_type, "charset");
  const bool is_ascii = std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 128; });
  if (!charset || is_ascii || !data::Regex(R"(\w[\w.-]*)").full_match(*charset)) return bytes;
  try {
    return decode_text(bytes, *charset);
  } catch (const Error&) {
    return bytes;  // Servers name charsets that they do not keep to.
  }
}

void report_body(Context& context, const HttpResponse& response, const Content& body,
                 bool is_accepted) {
  const std::string type = response.headers.get("Content-Type");
  const bool returns_content = context.args.flag("return_content");
  if (!returns_content && !is_json_type(type)) {
    if (is_accepted && !response.is_success()) context.result.set("body", text_of_body(body, type));
    return;
  }
  const std::string text = text_of_body(body, type);
  if (returns_content) context.result.set("content", text);
  if (!is_json_type(type)) return;
  try {
    context.result.set("json", data::read_json(without_bom(text)));
  } catch (const Error&) {
    context.result.erase("json");  // What is no JSON after all has no such field.
  }
}

void save_body(Context& context, const std::string& dest, const Content& body) {
  Attributes attributes(context);
  if (fs::is_regular_file(dest) && checksum_of(content_of_file(dest)) == checksum_of(body)) {
    attributes.apply(dest);
  } else {
    install_file(context, dest, body, attributes);
  }
  context.changed = true;  // Ansible's answer, also for the same content.
}

void hide_url_password(Context& context) {
  if (!context.args.has("url_password")) return;
  data::SecretMask mask;
  mask.add(context.args.value("url_password"));
  const data::Value path = context.result.get("path");
  context.result = mask.hide_in(data::Value(std::move(context.result))).as_dict();
  if (!path.is_none()) context.result.set("path", path);
}

std::optional<std::string> reason_to_skip_uri(const Arguments& args) {
  if (args.has("creates") && path_exists(args.text("creates"))) {
    return fmt::format("skipped, since '{}' exists", args.text("creates"));
  }
  if (args.has("removes") && !path_exists(args.text("removes"))) {
    return fmt::format("skipped, since '{}' does not exist", args.text("removes"));
  }
  return std::nullopt;
}

/// Fills the result, with the status -1 if no answer comes. Gives what to say of a wrong status.
Error exchange_for_uri(Context& context, const data::List& accepted) {
  const Arguments& args = context.args;
  const HttpRequest request = request_for_uri(args);
  context.result = {{"url", request.url}, {"status", no_http_status}, {"redirected", false}};
  if (args.flag("return_content")) context.result.set("content", "");

  // Only what is saved needs the disk, which may be full or read-only.
  std::string bytes;
  std::optional<Spool> spool;
  if (args.has("dest")) spool.emplace();
  HttpResponse response;
  try {
    response = send_timed(context, request, [&](std::string_view piece) {
      if (spool) return spool->append(piece);
      bytes += piece;
      if (bytes.size() <= std::size_t{256} * 1024 * 1024) return;
      throw Error(ErrorKind::limit, "the answer is larger than 256 MB").with_hint("give a dest");
    });
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::disconnected) throw;
    context.result.set("msg", "Request failed: " + error.message());
    return Error(ErrorKind::failed, "Request failed: {}", error.message())
        .with_hint("{}", error.hint());
  }

  const Content body = spool ? spool->content() : content_of_bytes(bytes);
  report_response(context.result, response);
  const bool is_accepted = std::ranges::count(accepted, data::Value(response.status)) > 0;
  report_body(context, response, body, is_accepted);
  if (spool) {
    std::string dest = args.text("dest");
    if (is_folder(dest)) dest = join_path(dest, file_name_for(response));
    context.result.set("path", dest);
    if (is_accepted && response.status != 304) save_body(context, dest, body);
  }
  return {ErrorKind::failed, "{}", response.summary()};
}

void run_uri(Context& context) {
  if (context.args.text("body_format") == "form-multipart") {
    leave_to_python("drover's own module lacks the body_format 'form-multipart'");
  }
  if (const auto reason = reason_to_skip_uri(context.args)) {
    context.result.set("stdout", *reason);
    return;
  }
  const data::Value accepted = context.args.value("status_code");
  const Error complaint = exchange_for_uri(context, accepted.as_list());
  const data::Value status = context.result.get("status");
  hide_url_password(context);
  if (std::ranges::count(accepted.as_list(), status) > 0) return;
  throw Error(ErrorKind::failed, "Status code was {} and not {}: {}", status.as_int(),
              data::to_repr(accepted), complaint.message())
      .with_hint("{}", complaint.hint());
}

}  // namespace

Module uri_module() {
  using enum OptionType;
  std::vector<Option> options =
      with_web_options({{.name = "method", .fallback = "GET"},
                        {.name = "body", .type = raw},
                        {.name = "body_format",
                         .fallback = "raw",
                         .choices = {"form-urlencoded", "json", "raw", "form-multipart"}},
                        {.name = "src", .type = path},
                        {.name = "remote_src", .type = flag},  // The control node has acted on it.
                        {.name = "_content"},
                        {.name = "status_code", .type = list, .fallback = 200, .elements = integer},
                        {.name = "follow_redirects",
                         .fallback = "safe",
                         .choices = {"all", "no", "none", "safe", "urllib2", "yes"}},
                        {.name = "return_content", .type = flag},
                        {.name = "dest", .type = path},
                        {.name = "creates", .type = path},
                        {.name = "removes", .type = path},
                        {.name = "ca_path", .type = path},
                        {.name = "unix_socket", .type = path},
                        {.name = "timeout", .type = integer, .fallback = 30}},
                       "user");
  return {.spec = {.options = std::move(options), .exclusive = {{"body", "src"}}},
          .run = run_uri,
          .supports_check_mode = false,
          .needs_agent = [](const Arguments& args) {
            return !args.flag("use_gssapi") && args.text("body_format") != "form-multipart";
          }};
}

}  // namespace drover::modules
