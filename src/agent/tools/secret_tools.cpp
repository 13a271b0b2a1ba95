#include <algorithm>
#include <cstring>
#include <ctime>

#include "agent/tools/tool.hpp"
#include "base/digest.hpp"
#include "wire/allowances.hpp"
#include "wire/names.hpp"

namespace drover::agent {
namespace {

using wire::SecretChange;
using wire::SecretInfo;

std::optional<std::string> flag_in(const ToolCall& call, const std::string& name) {
  return call.flags.contains(name) ? std::optional(call.flags.at(name)) : std::nullopt;
}

/// Empty if the call gives only a label.
std::string given_secret_id(const ToolCall& call) {
  if (call.operands.empty() && call.flags.contains("label")) return "";
  if (call.operands.empty())
    throw Error(ErrorKind::invalid, "{} needs a secret's id or --label", call.tool);
  if (const auto id = wire::secret_id_in(call.operands[0])) return *id;
  throw Error(ErrorKind::invalid,
              "the first argument must be a secret's id, as secret-add prints it");
}

/// RFC 3339, in UTC if it names no zone; or a duration from now.
Timestamp parse_expiry(const std::string& text, Timestamp now) {
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr) return now + parse_duration(text).count();
  rest += std::strspn(rest, ".0123456789");
  if (*rest != '\0') rest = strptime(rest, "%z", &parts);
  if (rest == nullptr || *rest != '\0') {
    throw Error(ErrorKind::invalid, "'{}' is no time", text)
        .with_hint("write 2030-01-31T12:00:00Z, or 24h");
  }
  const Timestamp offset = parts.tm_gmtoff;
  return (timegm(&parts) - offset) * 1000;
}

/// The unit's and its application's, as they will be when the hook's writes are in.
Task<std::vector<SecretInfo>> owned_secrets(HookContext& context) {
  std::vector<SecretInfo> owned = co_await context.ask(wire::uniter::owned_secrets);
  for (const auto& [id, change] : context.writes().secrets) {
    if (change.owner) owned.push_back({.id = id, .owner = *change.owner, .revision = 1});
    const auto secret = std::ranges::find(owned, id, &SecretInfo::id);
    if (secret == owned.end()) continue;
    secret->label = change.label.value_or(secret->label);
    secret->description = change.description.value_or(secret->description);
    secret->expires = change.expires.value_or(secret->expires);
    secret->rotation = change.rotation.value_or(secret->rotation);
    if (change.is_removed) owned.erase(secret);
  }
  co_return owned;
}

/// Charms know a missing secret by the words "not found".
Task<SecretInfo> managed_secret(HookContext& context, const ToolCall& call) {
  const std::string id = given_secret_id(call);
  for (SecretInfo& secret : co_await owned_secrets(context)) {
    if (id.empty() ? secret.label != call.flags.at("label") : secret.id != id) continue;
    if (secret.owner != context.unit())
      co_await context.require_lead("manage the application's secret");
    co_return std::move(secret);
  }
  throw Error(ErrorKind::not_found, "secret '{}' not found among this unit's own",
              id.empty() ? call.flags.at("label") : id);
}

using SecretEdit = std::function<void(SecretChange&)>;

void edit_secret_in(wire::uniter::Commit& commit, const std::string& id, const SecretEdit& edit) {
  commit.secrets[id].id = id;
  edit(commit.secrets[id]);
}

void change_secret(HookContext& context, const std::string& id, const SecretEdit& edit) {
  context.write([&](wire::uniter::Commit& commit) { edit_secret_in(commit, id, edit); });
}

/// For a change that takes room, of which only the controller knows how much is left.
Task<void> add_to_secret(HookContext& context, std::string id, SecretEdit edit) {
  wire::uniter::Commit trial{.unit = context.unit(), .secrets = context.writes().secrets};
  edit_secret_in(trial, id, edit);
  co_await context.station().link.call(wire::uniter::check_secrets, trial);
  context.write([&](wire::uniter::Commit& commit) { commit.secrets = trial.secrets; });
}

Task<void> describe_secret(HookContext& context, const ToolCall& call, std::string id,
                           std::optional<std::string> new_owner) {
  const std::optional<std::string> label = flag_in(call, "label");
  for (const SecretInfo& other :
       label ? co_await owned_secrets(context) : std::vector<SecretInfo>()) {
    if (other.label != label || other.id == id || other.label.empty()) continue;
    throw Error(ErrorKind::already_exists, "a secret with the label '{}' already exists",
                other.label);
  }
  if (new_owner || !call.settings.empty()) wire::check_secret_content(call.settings);
  co_await add_to_secret(context, id, [&](SecretChange& change) {
    if (new_owner) change.owner = new_owner;
    if (!call.settings.empty()) change.content = call.settings;
    if (label) change.label = label;
    if (const auto text = flag_in(call, "description")) change.description = text;
    if (const auto time = flag_in(call, "expire"))
      change.expires = parse_expiry(*time, context.station().clock.now());
    const auto policy = flag_in(call, "rotate");
    if (!policy) return;
    change.rotation = enum_named<wire::Rotation>(*policy);
    if (change.rotation) return;
    throw Error(ErrorKind::invalid, "there is no rotation '{}'", *policy)
        .with_nearest(*policy,
                      {"never", "hourly", "daily", "weekly", "monthly", "quarterly", "yearly"});
  });
}

Task<Json> secret_add(HookContext& context, const ToolCall& call) {
  const std::string kind = flag_in(call, "owner").value_or("application");
  if (kind != "application" && kind != "unit") {
    throw Error(ErrorKind::invalid, "--owner is 'application' or 'unit', not '{}'", kind);
  }
  if (kind == "application") co_await context.require_lead("add a secret for the application");
  const std::string id = wire::secret_id_from(context.station().random.bytes(wire::secret_id_size));
  co_await describe_secret(context, call, id,
                           kind == "unit" ? context.unit() : wire::application_of(context.unit()));
  co_return Json("secret:" + id);
}

Task<Json> secret_set(HookContext& context, const ToolCall& call) {
  const SecretInfo secret = co_await managed_secret(context, call);
  co_await describe_secret(context, call, secret.id, std::nullopt);
  co_return Json();
}

/// The hook's own writes come first, where they are what is asked for.
Task<wire::Bag> content_of_secret(HookContext& context, wire::uniter::ReadSecret request) {
  if (context.writes().secrets.empty())
    co_return co_await context.station().link.call(wire::uniter::read_secret, request);
  for (const SecretInfo& secret :
       request.id.empty() ? co_await owned_secrets(context) : std::vector<SecretInfo>()) {
    if (secret.label == request.label) request.id = secret.id;
  }
  if (context.writes().secrets.contains(request.id)) {
    const SecretChange change = context.writes().secrets.at(request.id);
    if (change.is_removed) throw Error(ErrorKind::not_found, "secret '{}' not found", request.id);
    if (change.content && (change.owner || change.is_tracked || request.peek || request.refresh)) {
      if (request.refresh)
        change_secret(context, request.id, [](SecretChange& own) { own.is_tracked = true; });
      co_return *change.content;
    }
  }
  co_return co_await context.station().link.call(wire::uniter::read_secret, request);
}

std::string secret_as_text(const std::string& key, const std::string& in_base64) {
  std::string text = from_base64(in_base64);
  if (valid_utf8(text) == text) return text;
  throw Error(ErrorKind::invalid, "the secret's '{}' is not text", key)
      .with_hint("ask for {}#base64", key);
}

Task<Json> secret_get(HookContext& context, const ToolCall& call) {
  const wire::Bag content =
      co_await content_of_secret(context, {.unit = context.unit(),
                                           .id = given_secret_id(call),
                                           .label = flag_in(call, "label").value_or(""),
                                           .peek = call.flags.contains("peek"),
                                           .refresh = call.flags.contains("refresh")});
  if (call.operands.size() < 2) {
    JsonObject values;
    for (const auto& [key, value] : content) values[key] = secret_as_text(key, value);
    co_return values;
  }
  const std::string key = split(call.operands[1], '#').front();
  if (!content.contains(key)) {
    throw Error(ErrorKind::invalid, "the secret has no '{}'", key)
        .with_nearest(key, keys_of(content));
  }
  co_return Json(call.operands[1].ends_with("#base64") ? content.at(key)
                                                       : secret_as_text(key, content.at(key)));
}

Task<Json> secret_info_get(HookContext& context, const ToolCall& call) {
  const SecretInfo secret = co_await managed_secret(context, call);
  JsonObject details{{"revision", secret.revision},
                     {"owner", secret.owner == context.unit() ? "unit" : "application"}};
  if (!secret.label.empty()) details["label"] = secret.label;
  if (!secret.description.empty()) details["description"] = secret.description;
  if (secret.expires != 0) details["expiry"] = format_timestamp(secret.expires);
  if (secret.rotation != wire::Rotation::never) details["rotation"] = name_of(secret.rotation);
  if (secret.rotates != 0) details["rotates"] = format_timestamp(secret.rotates);
  co_return JsonObject{{secret.id, details}};
}

Task<Json> secret_ids(HookContext& context, const ToolCall& /*call*/) {
  const bool leads = co_await context.is_leader();
  JsonArray ids;
  for (const SecretInfo& secret : co_await owned_secrets(context)) {
    if (leads || secret.owner == context.unit()) ids.emplace_back(secret.id);
  }
  co_return ids;
}

wire::Grant chosen_grant(const HookContext& context, const ToolCall& call) {
  const std::string reader = flag_in(call, "unit").value_or(flag_in(call, "app").value_or(""));
  if (call.tool == "secret-revoke" && !reader.empty() && !call.flags.contains("relation"))
    return {.reader = reader};
  const RelationName relation = chosen_relation(context, call);
  if (!reader.empty() && wire::application_of(reader) != relation.remote_application) {
    throw Error(ErrorKind::invalid, "{} is not on the other side of {}", reader, relation.label());
  }
  return {reader.empty() ? relation.remote_application : reader, relation.id};
}

Task<Json> secret_grant(HookContext& context, const ToolCall& call) {
  const wire::Grant grant = chosen_grant(context, call);
  const SecretInfo secret = co_await managed_secret(context, call);
  co_await add_to_secret(context, secret.id,
                         [&](SecretChange& change) { change.granted.insert(grant); });
  co_return Json();
}

Task<Json> secret_revoke(HookContext& context, const ToolCall& call) {
  const wire::Grant revoked = chosen_grant(context, call);
  const SecretInfo secret = co_await managed_secret(context, call);
  change_secret(context, secret.id, [&](SecretChange& change) {
    std::erase_if(change.granted, [&](const wire::Grant& grant) { return revoked.covers(grant); });
    change.revoked.insert(revoked);
  });
  co_return Json();
}

Task<Json> secret_remove(HookContext& context, const ToolCall& call) {
  const SecretInfo secret = co_await managed_secret(context, call);
  const std::optional<std::string> given = flag_in(call, "revision");
  const long long revision = parse_integer(given.value_or("")).value_or(0);
  if (given && (revision < 1 || revision > secret.revision)) {
    throw Error(ErrorKind::not_found, "revision {} of secret '{}' not found", *given, secret.id);
  }
  change_secret(context, secret.id, [&](SecretChange& change) {
    if (given) change.removed_revisions.insert(static_cast<int>(revision));
    if (!given) change.is_removed = true;
  });
  co_return Json();
}

}  // namespace

std::vector<Tool> secret_tools() {
  const std::vector<ToolFlag> description{
      {"label", "", "LABEL", "this charm's own name for it"},
      {"description", "", "TEXT", "what it is for"},
      {"expire", "", "TIME", "when secret-expired runs"},
      {"rotate", "", "POLICY", "how often secret-rotate runs: hourly, daily and so on"},
      {"owner", "", "application|unit", "whose a new secret is (application)"}};
  const ToolFlag label{"label", "", "LABEL", "find it by its label"};
  const ToolFlag relation{"relation", "r", "ID", "the relation, if not the hook's own"};
  const ToolFlag unit{"unit", "", "UNIT", "only this unit"};
  return {
      {.name = "secret-add",
       .operands = "KEY[#file|#base64]=VALUE...",
       .summary = "Add a secret, and print its id",
       .flags = description,
       .prints = true,
       .takes_secret = true,
       .run = secret_add},
      {.name = "secret-set",
       .operands = "ID [KEY[#file|#base64]=VALUE...]",
       .summary = "Change a secret; new content makes a revision",
       .fewest_operands = 1,
       .most_operands = 1,
       .flags = description,
       .takes_secret = true,
       .run = secret_set},
      {.name = "secret-get",
       .operands = "[ID [KEY[#base64]]]",
       .summary = "Print the revision of a secret that this unit tracks",
       .most_operands = 2,
       .flags = {label,
                 {"peek", "", "", "the newest"},
                 {"refresh", "", "", "the newest, and track it"}},
       .prints = true,
       .run = secret_get},
      {.name = "secret-info-get",
       .operands = "[ID]",
       .summary = "Print all of a secret but its content",
       .most_operands = 1,
       .flags = {label},
       .prints = true,
       .run = secret_info_get},
      {.name = "secret-ids",
       .summary = "List the secrets that this unit manages",
       .prints = true,
       .run = secret_ids},
      {.name = "secret-grant",
       .operands = "ID",
       .summary = "Let the other side of a relation read a secret",
       .fewest_operands = 1,
       .most_operands = 1,
       .flags = {relation, unit},
       .run = secret_grant},
      {.name = "secret-revoke",
       .operands = "ID",
       .summary = "Undo secret-grant",
       .fewest_operands = 1,
       .most_operands = 1,
       .flags = {relation, unit, {"app", "", "NAME", "this application, in any relation"}},
       .run = secret_revoke},
      {.name = "secret-remove",
       .operands = "ID",
       .summary = "Remove a secret",
       .fewest_operands = 1,
       .most_operands = 1,
       .flags = {{"revision", "", "N", "only this revision"}},
       .run = secret_remove},
  };
}

}  // namespace drover::agent
