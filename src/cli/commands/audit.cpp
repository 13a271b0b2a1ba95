#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "wire/users_facade.hpp"

namespace drover::cli {
namespace {

using wire::users::AuditRecord;

constexpr int usual_audit_length = 50;

std::string audit_text(const AuditRecord& record) {
  const std::string heading =
      fmt::format("{} {}{}{}: {}{}", format_timestamp(record.time), record.user,
                  record.token.empty() ? "" : " with token " + record.token,
                  record.model.empty() ? "" : " in " + record.model, name_of(record.ending),
                  record.command.empty() ? "" : ", for `" + record.command + "`");
  constexpr std::size_t longest_shown = 300;
  std::string call = record.method + " " + record.items;
  if (call.size() > longest_shown) call = valid_utf8(call.substr(0, longest_shown)) + "...";
  // Whoever is audited chose this text, and must not be able to forge a line with it.
  return fmt::format("{}\n  {}\n", printable_line(heading), printable_line(call));
}

Json audit_document(const AuditRecord& record) {
  return JsonObject{{"time", format_timestamp(record.time)},
                    {"user", record.user},
                    {"token", record.token},
                    {"model", record.model},
                    {"model-uuid", record.model_uuid},
                    {"command", record.command},
                    {"method", record.method},
                    {"items", record.items},
                    {"ending", name_of(record.ending)}};
}

Task<void> run_audit(Invocation& call) {
  const Format format = format_of(call.arguments);
  const wire::users::ReadAudit request{
      .model = call.arguments.has("model") ? chosen_model(call) : "",
      .user = call.arguments.text("user").value_or(""),
      .last =
          static_cast<std::size_t>(call.arguments.count("limit", 0).value_or(usual_audit_length))};
  Connection controller = co_await connect_to_controller(call);
  const std::vector<AuditRecord> records = co_await controller.call(wire::users::audit, request);
  JsonArray document;
  for (const AuditRecord& record : records) {
    if (format == Format::text) call.console.print(audit_text(record));
    document.push_back(audit_document(record));
  }
  if (format != Format::text) call.console.print(render_document(document, format));
  if (format == Format::text && records.empty()) call.console.say("No such call is on record.");
}

}  // namespace

CommandSpec audit_command() {
  return {.name = "audit",
          .summary = "List who changed what",
          .details =
              "Each change, command on a machine, backup and revealed secret is on record, also if "
              "it was denied. You see your own, and all in the models that you administer. JSON "
              "has more of a long call.",
          .examples = {"drover audit", "drover audit --model staging --user ci --format json"},
          .flags = {{.names = "-m,--model", .value = "MODEL", .help = "only in this model"},
                    {.names = "--user", .value = "NAME", .help = "only by this user"},
                    {.names = "-n,--limit",
                     .value = "N",
                     .help = "only the newest N (50); 0 is the most, 10,000"},
                    format_flag()},
          .run = run_audit};
}

}  // namespace drover::cli
