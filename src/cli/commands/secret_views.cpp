// The commands that show secrets.

#include "base/digest.hpp"
#include "cli/calls/connection.hpp"
#include "cli/calls/secrets.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "cli/output/table.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

std::string secret_owner(const wire::SecretInfo& secret) {
  return secret.owner.empty() ? "<model>" : secret.owner;
}

JsonObject secret_document(const wire::SecretInfo& secret) {
  JsonObject document{{"revision", secret.revision},
                      {"owner", secret_owner(secret)},
                      {"created", format_timestamp(secret.created)},
                      {"updated", format_timestamp(secret.updated)}};
  if (!secret.label.empty()) document[secret.owner.empty() ? "name" : "label"] = secret.label;
  if (!secret.description.empty()) document["description"] = secret.description;
  if (secret.expires != 0) document["expires"] = format_timestamp(secret.expires);
  if (secret.rotates != 0) {
    document["rotation"] = name_of(secret.rotation);
    document["rotates"] = format_timestamp(secret.rotates);
  }
  JsonArray access;
  for (const wire::Grant& grant : secret.grants) {
    const std::string kind = wire::is_unit_name(grant.reader) ? "unit-" : "application-";
    access.emplace_back(JsonObject{
        {"target", kind + wire::flat_name(grant.reader)},
        {"scope", grant.relation ? fmt::format("relation-{}", *grant.relation) : "model"},
        {"role", "view"}});
  }
  if (!access.empty()) document["access"] = access;
  return document;
}

/// Bytes that are no text stay in base64, and their key says so.
JsonObject content_document(const wire::Bag& content) {
  JsonObject values;
  for (const auto& [key, in_base64] : content) {
    const std::string bytes = from_base64(in_base64);
    const bool is_text = valid_utf8(bytes) == bytes;
    values[is_text ? key : key + "#base64"] = is_text ? bytes : in_base64;
  }
  return {{"Data", values}};
}

Task<void> list_secrets(Invocation& call) {
  const Format format = format_of(call.arguments);
  Connection model = co_await connect_to_model(call);
  std::vector<Row> rows{{"ID", "Name", "Owner", "Rotation", "Revision", "Updated"}};
  JsonObject document;
  for (const wire::SecretInfo& secret : co_await model.call(wire::client::secrets, {})) {
    const std::string owner = secret_owner(secret);
    const std::string tag =
        (wire::is_unit_name(owner) ? "unit-" : "application-") + wire::flat_name(owner);
    if (const auto wanted = call.arguments.text("owner");
        wanted && wanted != owner && wanted != tag)
      continue;
    rows.push_back({secret.id, secret.label, owner, name_of(secret.rotation),
                    std::to_string(secret.revision), format_timestamp(secret.updated)});
    document[secret.id] = secret_document(secret);
  }
  call.console.print(format == Format::text ? render_table(rows, call.console.output_has_colour())
                                            : render_document(document, format));
}

Task<void> run_show_secret(Invocation& call) {
  const Format format = format_of(call.arguments);
  const int revision = call.arguments.count("revision", 1).value_or(0);
  if (revision > 0 && !call.arguments.has("reveal"))
    throw Error(ErrorKind::invalid, "--revision needs --reveal");
  Connection model = co_await connect_to_model(call);
  const wire::SecretInfo secret = co_await find_secret(model, call.arguments.operands[0]);
  JsonObject document = secret_document(secret);
  if (call.arguments.has("reveal")) {
    document["content"] =
        content_document(co_await model.call(wire::client::read_secret, {secret.id, revision}));
  }
  if (call.arguments.has("revisions")) {
    JsonArray revisions;
    for (const auto& [number, time] :
         co_await model.call(wire::client::secret_revisions, secret.id)) {
      revisions.emplace_back(JsonObject{{"revision", number},
                                        {"backend", "internal"},
                                        {"created", format_timestamp(time)},
                                        {"updated", format_timestamp(time)}});
    }
    document["revisions"] = revisions;
  }
  call.console.print(render_document(JsonObject{{secret.id, document}}, format));
}

}  // namespace

CommandSpec secrets_command() {
  return {.name = "secrets",
          .aliases = {"list-secrets"},
          .summary = "List the model's secrets, without their content",
          .examples = {"drover secrets"},
          .flags = {model_flag(),
                    format_flag(),
                    {.names = "--owner",
                     .value = "NAME",
                     .help = "only those of this application or unit"}},
          .run = list_secrets};
}

CommandSpec show_secret_command() {
  return {.name = "show-secret",
          .operands = {"NAME|ID", 1, 1},
          .summary = "Show a secret",
          .examples = {"drover show-secret db-login --reveal"},
          .flags = {model_flag(),
                    format_flag(),
                    {.names = "--reveal", .help = "with its content"},
                    {.names = "--revision", .value = "N", .help = "that of this revision"},
                    {.names = "--revisions", .help = "with a list of its revisions"}},
          .run = run_show_secret};
}

}  // namespace drover::cli
