// The commands that change a user's secrets.

#include "base/yaml.hpp"
#include "cli/calls/connection.hpp"
#include "cli/calls/secrets.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

/// From `--file`, and the operands after the first. No error quotes a value.
wire::Bag given_content(const Arguments& arguments) {
  wire::Bag content;
  try {
    const std::optional<std::string> file = arguments.text("file");
    const yaml::Node document =
        file ? yaml::load(*file == "-" ? "/dev/stdin" : *file) : yaml::parse("", "");
    for (const auto& [key, value] : document.entries("the secret")) {
      wire::add_secret_value(
          content, key.text("a key") + "=" + (value.is_null() ? "" : value.text("a value")));
    }
  } catch (Error& error) {
    if (!error.place()) throw;
    Place place = *error.place();
    place.source_line.clear();
    throw std::move(error).at(place);
  }
  for (std::size_t index = 1; index < arguments.operands.size(); ++index)
    wire::add_secret_value(content, arguments.operands[index]);
  return content;
}

std::string checked_secret_name(const std::string& name) {
  if (!name.empty() && name.find_first_of("=:") == name.npos && !wire::secret_id_in(name))
    return name;
  throw Error(ErrorKind::invalid, "a secret needs a name first, with no '=' or ':' in it")
      .with_hint("for example: drover add-secret db-login password=hunter2");
}

Task<void> run_add_secret(Invocation& call) {
  const wire::SecretChange change{.owner = "",
                                  .label = checked_secret_name(call.arguments.operands[0]),
                                  .description = call.arguments.text("info"),
                                  .content = given_content(call.arguments)};
  Connection model = co_await connect_to_model(call);
  call.console.say("secret:{}", co_await model.call(wire::client::change_secret, change));
}

Task<void> change_named_secret(Invocation& call, wire::SecretChange change) {
  Connection model = co_await connect_to_model(call);
  change.id = (co_await find_secret(model, call.arguments.operands[0])).id;
  co_await model.call(wire::client::change_secret, change);
}

Task<void> run_update_secret(Invocation& call) {
  const Arguments& arguments = call.arguments;
  wire::SecretChange change{.description = arguments.text("info")};
  if (const auto name = arguments.text("name")) change.label = checked_secret_name(*name);
  if (arguments.has("auto-prune")) change.prunes = true;
  if (arguments.turned_off.contains("auto-prune")) change.prunes = false;
  if (wire::Bag content = given_content(arguments); !content.empty())
    change.content = std::move(content);
  if (change == wire::SecretChange())
    throw Error(ErrorKind::invalid, "there is nothing to change")
        .with_hint("give KEY=VALUE, or --file");
  return change_named_secret(call, std::move(change));
}

std::set<wire::Grant> given_grants(const Arguments& arguments) {
  std::set<wire::Grant> grants;
  for (const std::string& application : split(arguments.operands[1], ','))
    grants.insert({.reader = application});
  return grants;
}

/// As in Juju, it does not ask: jubilant gives it no way to agree.
Task<void> run_remove_secret(Invocation& call) {
  const std::optional<int> revision = call.arguments.count("revision", 1);
  return change_named_secret(call, revision ? wire::SecretChange{.removed_revisions = {*revision}}
                                            : wire::SecretChange{.is_removed = true});
}

Flag secret_file_flag() {
  return {
      .names = "--file", .value = "FILE", .help = "its content, as YAML; - is the standard input"};
}

Flag secret_info_flag() {
  return {.names = "--info", .value = "TEXT", .help = "what it is for"};
}

}  // namespace

CommandSpec add_secret_command() {
  return {
      .name = "add-secret",
      .operands = {"NAME [KEY[#file|#base64]=VALUE...]", 1, any_number},
      .summary = "Add a secret, and print its id",
      .details =
          "Grant it to an application, and give the id as the value of one of its options. A value "
          "on the command line shows in the process list; --file and KEY#file=PATH do not.",
      .examples = {"drover add-secret db-login --file login.yaml"},
      .flags = {model_flag(), secret_file_flag(), secret_info_flag()},
      .run = run_add_secret};
}

CommandSpec update_secret_command() {
  return {.name = "update-secret",
          .operands = {"NAME|ID [KEY[#file|#base64]=VALUE...]", 1, any_number},
          .summary = "Give a secret new content, as a new revision",
          .examples = {"drover update-secret db-login --file login.yaml"},
          .flags = {model_flag(),
                    secret_file_flag(),
                    secret_info_flag(),
                    {.names = "--name", .value = "NAME", .help = "rename it"},
                    {.names = "--auto-prune",
                     .help = "remove revisions once no unit tracks them; =false ends that"}},
          .run = run_update_secret};
}

CommandSpec grant_secret_command() {
  return {.name = "grant-secret",
          .operands = {"NAME|ID APPLICATION,...", 2, 2},
          .summary = "Let applications read a secret",
          .examples = {"drover grant-secret db-login web"},
          .flags = {model_flag()},
          .run = [](Invocation& call) {
            return change_named_secret(call, {.granted = given_grants(call.arguments)});
          }};
}

CommandSpec revoke_secret_command() {
  return {.name = "revoke-secret",
          .operands = {"NAME|ID APPLICATION,...", 2, 2},
          .summary = "Undo grant-secret",
          .examples = {"drover revoke-secret db-login web"},
          .flags = {model_flag()},
          .run = [](Invocation& call) {
            return change_named_secret(call, {.revoked = given_grants(call.arguments)});
          }};
}

CommandSpec remove_secret_command() {
  return {
      .name = "remove-secret",
      .operands = {"NAME|ID", 1, 1},
      .summary = "Remove a secret, without asking",
      .examples = {"drover remove-secret db-login --revision 1"},
      .flags = {model_flag(), {.names = "--revision", .value = "N", .help = "only this revision"}},
      .run = run_remove_secret};
}

}  // namespace drover::cli
