#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "wire/web.hpp"

namespace drover::cli {
namespace {

using wire::controller::WebPass;

void print_dashboard_link(const Console& console, const WebPass& pass, const std::string& model,
                          Format format) {
  // A browser sends no server what follows the #. Neither part has anything to escape.
  const std::string url =
      fmt::format("http://{}/#model={}&token={}", pass.address, model, pass.token);
  const std::string expires = format_timestamp(pass.expires.value());
  if (format == Format::text) {
    console.say("{}", url);
    console.remark("Whoever has this link can see and change model '{}' until {}.", model, expires);
    console.remark("From another machine, first run `ssh -L {}:{} THIS-HOST`.",
                   split(pass.address, ':').back(), pass.address);
  } else {
    console.print(render_document(
        JsonObject{{"url", url}, {"token", pass.token}, {"expires", expires}}, format));
  }
  if (pass.missing_page) {
    console.remark("warning: {}\n  hint: {}", pass.missing_page->message, pass.missing_page->hint);
  }
}

void print_metrics_access(const Console& console, const WebPass& pass, Format format) {
  const std::string url = fmt::format("http://{}/metrics", pass.address);
  if (format != Format::text) {
    return console.print(render_document(JsonObject{{"url", url}, {"token", pass.token}}, format));
  }
  console.say(R"(# {}
scrape_configs:
  - job_name: drover
    authorization:
      credentials: "{}"
    static_configs:
      - targets: ["{}"])",
              url, pass.token, pass.address);
}

Task<void> close_every_web_server(Invocation& call, Connection& controller) {
  co_await controller.call(wire::controller::close_web, {});
  for (const std::string& address : (co_await controller.overview()).controllers) {
    if (address == controller.address()) continue;
    Connection other = co_await connect_to_controller_at(call, address);
    co_await other.call(wire::controller::close_web, {});
  }
}

Task<void> run_dashboard(Invocation& call) {
  const Arguments& arguments = call.arguments;
  for (const char* flag : {"port", "format"}) arguments.allow_one_of({"close", flag});
  for (const char* flag : {"model", "valid-for"})
    arguments.allow_one_of({"close", "metrics", flag});
  const Format format = format_of(arguments);
  const Duration life =
      arguments.duration("valid-for").value_or(wire::controller::usual_token_life);
  const std::optional<int> port = arguments.count("port", 1);

  const bool is_for_a_model = !arguments.has("metrics") && !arguments.has("close");
  Connection controller = co_await (is_for_a_model ? connect_to_owner(call, chosen_model(call))
                                                   : connect_to_controller(call));
  if (arguments.has("close")) {
    co_await close_every_web_server(call, controller);
    co_return call.console.say("The web server is closed, and no link or token is valid any more.");
  }
  const std::string model = arguments.has("metrics") ? "" : chosen_model(call);
  const WebPass pass = co_await controller.call(
      wire::controller::open_web, {.model = model, .port = port, .valid_ms = life.count()});
  if (arguments.has("metrics")) co_return print_metrics_access(call.console, pass, format);
  print_dashboard_link(call.console, pass, model, format);
}

}  // namespace

CommandSpec dashboard_command() {
  return {
      .name = "dashboard",
      .summary = "Print a link that opens the model in a browser",
      .details =
          "The link logs you in, so keep it as you would a password. The controller serves the "
          "page on 127.0.0.1 only, from the first use of this command until --close. It keeps its "
          "port across restarts.",
      .examples = {"drover dashboard", "drover dashboard --port 8080 --valid-for 1h",
                   "drover dashboard --metrics"},
      .flags = {model_flag(),
                {.names = "--port", .value = "PORT", .help = "serve on this port from now on"},
                {.names = "--valid-for",
                 .value = "DURATION",
                 .help = "how long the link works (12h; at most 720h)"},
                {.names = "--metrics", .help = "print a Prometheus scrape config for all models"},
                {.names = "--close", .help = "stop serving, and revoke every link and token"},
                format_flag()},
      .run = run_dashboard};
}

}  // namespace drover::cli
