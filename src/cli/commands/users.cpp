// Users and their tokens.

#include <fcntl.h>

#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/consent.hpp"
#include "cli/input/pass.hpp"
#include "cli/output/format.hpp"
#include "cli/output/table.hpp"
#include "wire/users_facade.hpp"

namespace drover::cli {
namespace {

using wire::users::UserInfo;

std::vector<Flag> new_token_flags() {
  return {{.names = "--valid-for",
           .value = "DURATION",
           .help = "how long the token works (until it is revoked)"},
          {.names = "-o,--output",
           .value = "FILE",
           .help = "write the pass to a new file that only you can read"}};
}

Task<void> hand_out_pass(Invocation& call, decltype(wire::users::add) method) {
  wire::users::AddToken request{.user = call.arguments.operands[0]};
  if (const auto life = call.arguments.duration("valid-for")) request.valid_ms = life->count();
  Connection controller = co_await connect_to_controller(call);
  Pass pass{.user = request.user,
            .addresses = (co_await controller.overview()).controllers,
            .ca_certificate = ca_certificate_for(call.home)};
  if (pass.addresses.empty()) pass.addresses = {controller.address()};

  // A token is shown once, so its file must be there before it is made.
  const std::optional<std::string> file = call.arguments.text("output");
  const Descriptor output = file ? open_file(*file, O_WRONLY | O_CREAT | O_EXCL) : Descriptor();
  auto made = co_await async::attempt(controller.call(method, request));
  if (file && !made.ok()) fs::remove(*file);
  pass.token = made.value().token;
  write_all(file ? output.get() : call.console.files().output, pass_text(pass) + "\n");

  call.console.remark("{} token {} of user '{}', who gives it to `drover login`.",
                      file ? fmt::format("The pass in {} holds", *file) : "This pass holds",
                      made.value().info.id, pass.user);
  call.console.remark("Keep it as you would a password. It cannot be shown again.");
}

Task<void> run_add_user(Invocation& call) {
  co_await hand_out_pass(call, wire::users::add);
  call.console.remark("Next: `drover grant {} read|write|admin MODEL`.",
                      call.arguments.operands[0]);
}

Task<void> run_add_token(Invocation& call) {
  return hand_out_pass(call, wire::users::add_token);
}

Task<void> run_revoke_token(Invocation& call) {
  const wire::users::RevokeToken request{call.arguments.operands[0], call.arguments.operands[1]};
  Connection controller = co_await connect_to_controller(call);
  co_await controller.call(wire::users::revoke_token, request);
  call.console.say("Revoked token {} of user '{}'.", request.id, request.user);
}

Task<void> run_remove_user(Invocation& call) {
  const std::string& name = call.arguments.operands[0];
  Connection controller = co_await connect_to_controller(call);
  co_await ask_to_remove(call, {fmt::format("user {}, with all their tokens and access", name)});
  co_await controller.call(wire::users::remove, name);
  call.console.say("Removed user '{}'.", name);
}

Json user_document(const UserInfo& user) {
  JsonArray tokens;
  for (const wire::users::TokenInfo& token : user.tokens) {
    tokens.push_back(
        JsonObject{{"id", token.id},
                   {"created", format_timestamp(token.created)},
                   {"expires", token.expires ? Json(format_timestamp(*token.expires)) : Json()}});
  }
  return JsonObject{{"user-name", user.name},
                    {"access", user.name == wire::users::admin ? "superuser" : "login"},
                    {"models", to_json(user.access)},
                    {"tokens", std::move(tokens)}};
}

Row user_row(const UserInfo& user) {
  std::vector<std::string> access;
  if (user.name == wire::users::admin) access.emplace_back("everything");
  for (const auto& [model, level] : user.access) access.push_back(model + ": " + name_of(level));
  std::vector<std::string> tokens;
  tokens.reserve(user.tokens.size());
  for (const wire::users::TokenInfo& token : user.tokens) {
    tokens.push_back(token.id +
                     (token.expires ? " until " + format_timestamp(*token.expires) : ""));
  }
  return {user.name, access.empty() ? "none" : join(access, ", "), join(tokens, ", ")};
}

Task<void> show_users(Invocation& call, bool only_the_caller) {
  const Format format = format_of(call.arguments);
  Connection controller = co_await connect_to_controller(call);
  std::vector<UserInfo> users = co_await controller.call(wire::users::list, {});
  if (only_the_caller) users.resize(1);
  std::vector<Row> rows{{"User", "Access", "Tokens"}};
  JsonArray documents;
  for (const UserInfo& user : users) {
    rows.push_back(user_row(user));
    documents.push_back(user_document(user));
  }
  if (format == Format::text) {
    co_return call.console.print(render_table(rows, call.console.output_has_colour()));
  }
  call.console.print(render_document(only_the_caller ? documents[0] : Json(documents), format));
}

}  // namespace

CommandSpec add_user_command() {
  return {.name = "add-user",
          .operands = {"NAME", 1, 1},
          .summary = "Add a user, and print their pass",
          .details =
              "The pass holds a token, the controller's address and its CA. The user gives it to "
              "`drover login`, and has no access until `drover grant`.",
          .examples = {"drover add-user ci --valid-for 720h --output ci.pass"},
          .flags = new_token_flags(),
          .run = run_add_user};
}

CommandSpec add_token_command() {
  return {.name = "add-token",
          .operands = {"USER", 1, 1},
          .summary = "Print another pass for a user",
          .details = "One for 'admin' lets you do everything from another host.",
          .examples = {"drover add-token ci --output ci.pass"},
          .flags = new_token_flags(),
          .run = run_add_token};
}

CommandSpec revoke_token_command() {
  return {.name = "revoke-token",
          .operands = {"USER ID", 2, 2},
          .summary = "Make a token worthless, and close its connections",
          .details = "`drover users` lists the ids. Any user may revoke their own.",
          .examples = {"drover revoke-token ci 3fa85f64c0de"},
          .run = run_revoke_token};
}

CommandSpec remove_user_command() {
  return {.name = "remove-user",
          .operands = {"NAME", 1, 1},
          .summary = "Remove a user, with their tokens and access",
          .details = "The audit log keeps what they did.",
          .examples = {"drover remove-user ci"},
          .flags = {no_prompt_flag()},
          .run = run_remove_user};
}

CommandSpec users_command() {
  return {
      .name = "users",
      .aliases = {"list-users"},
      .summary = "List the users, with their access and tokens",
      .details = "All but 'admin' see themselves, and the users of models that they administer.",
      .examples = {"drover users"},
      .flags = {format_flag()},
      .run = [](Invocation& call) { return show_users(call, false); }};
}

CommandSpec whoami_command() {
  return {.name = "whoami",
          .summary = "Show which user you are, and your access",
          .examples = {"drover whoami"},
          .flags = {format_flag()},
          .run = [](Invocation& call) { return show_users(call, true); }};
}

}  // namespace drover::cli
