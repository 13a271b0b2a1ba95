// Listing and changing storage.

#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/consent.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/placement.hpp"
#include "cli/output/format.hpp"
#include "cli/output/table.hpp"

namespace drover::cli {
namespace {

const char* storage_state(const wire::StorageStatus& storage) {
  if (storage.is_detaching) return "detaching";
  if (storage.life != wire::Life::alive) return "destroying";
  return storage.unit.empty() ? "detached" : "attached";
}

Task<void> list_storage(Invocation& call) {
  const Format format = format_of(call.arguments);
  Connection model = co_await connect_to_model(call);
  std::vector<Row> rows{{"Storage", "Unit", "Machine", "Status"}};
  JsonObject all;
  for (const wire::StorageStatus& storage : (co_await model.status()).storage) {
    rows.push_back({storage.id, storage.unit, storage.machine, storage_state(storage)});
    JsonObject shown{{"kind", "filesystem"},
                     {"life", name_of(storage.life)},
                     {"machine", storage.machine},
                     {"status", JsonObject{{"current", storage_state(storage)}}}};
    if (!storage.unit.empty()) {
      shown["attachments"].emplace_object()["units"].emplace_object()[storage.unit] =
          JsonObject{{"machine", storage.machine}};
    }
    all[storage.id] = shown;
  }
  call.console.print(format == Format::text
                         ? render_table(rows, call.console.output_has_colour())
                         : render_document(JsonObject{{"storage", all}}, format));
}

Task<void> run_add_storage(Invocation& call) {
  const std::vector<std::string>& operands = call.arguments.operands;
  std::vector<wire::client::ChangeStorage> changes;
  for (const auto& [name, request] : storage_requests({operands.begin() + 1, operands.end()}))
    changes.push_back({operands[0], name, request});
  Connection model = co_await connect_to_model(call);
  co_await model.call_all(wire::client::change_storage, changes);
}

/// With no unit, it detaches.
Task<void> move_storage(Invocation& call, std::string unit, std::vector<std::string> ids) {
  Connection model = co_await connect_to_model(call);
  for (const std::string& id : ids)
    co_await model.call(wire::client::change_storage, {.unit = unit, .storage = id});
}

Task<void> run_attach_storage(Invocation& call) {
  const std::vector<std::string>& operands = call.arguments.operands;
  if (operands[0].empty()) throw Error(ErrorKind::invalid, "a unit's name cannot be empty");
  return move_storage(call, operands[0], {operands.begin() + 1, operands.end()});
}

Task<void> run_remove_storage(Invocation& call) {
  Connection model = co_await connect_to_model(call);
  co_await ask_to_remove(
      call, {fmt::format("the storage {}, with its data", join(call.arguments.operands, ", "))});
  for (const std::string& id : call.arguments.operands) {
    co_await model.call(wire::client::remove_storage,
                        {.name = id, .force = call.arguments.has("force")});
    call.console.say("Removing storage {}.", id);
  }
}

}  // namespace

CommandSpec storage_command() {
  return {.name = "storage",
          .aliases = {"list-storage"},
          .summary = "List the model's storage",
          .examples = {"drover storage"},
          .flags = {model_flag(), format_flag()},
          .run = list_storage};
}

CommandSpec add_storage_command() {
  return {.name = "add-storage",
          .operands = {"UNIT NAME[=SIZE,COUNT]...", 2, any_number},
          .summary = "Give a unit more of its charm's storage",
          .examples = {"drover add-storage db/0 data=10G"},
          .flags = {model_flag()},
          .run = run_add_storage};
}

CommandSpec attach_storage_command() {
  return {.name = "attach-storage",
          .operands = {"UNIT STORAGE...", 2, any_number},
          .summary = "Give a unit detached storage that is on its machine",
          .examples = {"drover attach-storage db/0 data/1"},
          .flags = {model_flag()},
          .run = run_attach_storage};
}

CommandSpec detach_storage_command() {
  return {.name = "detach-storage",
          .operands = {"STORAGE...", 1, any_number},
          .summary = "Take storage from its unit, and keep it",
          .examples = {"drover detach-storage data/1"},
          .flags = {model_flag()},
          .run = [](Invocation& call) { return move_storage(call, "", call.arguments.operands); }};
}

CommandSpec remove_storage_command() {
  return {
      .name = "remove-storage",
      .operands = {"STORAGE...", 1, any_number},
      .summary = "Destroy detached storage",
      .details = "A machine that has no unit goes with its last storage.",
      .examples = {"drover remove-storage data/1"},
      .flags = {model_flag(), no_prompt_flag(), {.names = "--force", .help = "detach it first"}},
      .run = run_remove_storage};
}

}  // namespace drover::cli
