// What a unit has on its machine, and the machine itself.

#include "agent/tools/download.hpp"
#include "agent/tools/tool.hpp"
#include "wire/names.hpp"

namespace drover::agent {
namespace {

void check_store(const HookContext& context, const std::string& name) {
  const std::map<std::string, int>& stores = context.remote().view.storage_room;
  if (stores.contains(name)) return;
  throw Error(ErrorKind::invalid, "the charm has no storage '{}'", name)
      .with_nearest(name, keys_of(stores));
}

Task<Json> storage_list(HookContext& context, const ToolCall& call) {
  if (!call.operands.empty()) check_store(context, call.operands[0]);
  JsonArray ids;
  for (const std::string& id : context.storage()) {
    if (call.operands.empty() || id.starts_with(call.operands[0] + "/")) ids.emplace_back(id);
  }
  co_return ids;
}

Task<Json> storage_get(HookContext& context, const ToolCall& call) {
  std::string id = context.hook() ? context.hook()->storage : "";
  if (call.flags.contains("storage")) id = call.flags.at("storage");
  if (id.empty()) {
    throw Error(ErrorKind::invalid, "name the storage with -s, since this is no storage hook")
        .with_hint("`storage-list` lists it");
  }
  const auto found = context.remote().view.storage.find(id);
  if (found == context.remote().view.storage.end() || !context.storage().contains(id)) {
    throw Error(ErrorKind::not_found, "storage '{}' not found", id);
  }
  const wire::Bag details{
      {"kind", "filesystem"},
      {"location", context.station().host.storage_path(id, found->second.location)}};
  Json value = chosen_setting(details, call);
  if (!value.is_null()) co_return value;
  throw Error(ErrorKind::invalid, "storage has no '{}'", call.operands.at(0))
      .with_nearest(call.operands.at(0), keys_of(details));
}

Task<Json> storage_add(HookContext& context, const ToolCall& call) {
  for (const std::string& operand : call.operands) {
    const std::vector<std::string> parts = split(operand, '=');
    const std::string& name = parts.front();
    check_store(context, name);
    const long long count = parts.size() == 1 ? 1 : parse_integer(parts.back()).value_or(0);
    if (count < 1) throw Error(ErrorKind::invalid, "expected NAME=COUNT, but found '{}'", operand);
    context.write([&](wire::uniter::Commit& commit) {
      const int room = context.remote().view.storage_room.at(name) - commit.new_storage[name];
      if (count > room)
        throw Error(ErrorKind::limit, "this unit has room for {} more of '{}'", room, name);
      commit.new_storage[name] += static_cast<int>(count);
    });
  }
  co_return Json();
}

Task<Json> resource_get(HookContext& context, const ToolCall& call) {
  Station& station = context.station();
  const std::string& unit = context.unit();
  const std::string& name = call.operands.at(0);
  const wire::uniter::Piece first =
      co_await station.link.call(wire::uniter::read_resource, {unit, name, 0});
  auto path = co_await station.host.keep_resource(unit, name, first, std::nullopt);
  if (!path) {
    path = co_await station.host.keep_resource(
        unit, name, first,
        co_await download(station.link, wire::uniter::read_resource, unit, name));
  }
  co_return Json(path.value());
}

Task<Json> juju_reboot(HookContext& context, const ToolCall& call) {
  if (!context.station().config.owns_system) {
    throw Error(ErrorKind::not_supported,
                "this machine is only a folder on a host, so it cannot reboot")
        .with_hint("the local provider's machines can");
  }
  if (!call.flags.contains("now")) {
    context.reboot = Reboot::afterwards;
    co_return Json();
  }
  if (!context.hook())
    throw Error(ErrorKind::refused, "--now works only in a hook, which can run again");
  context.reboot = Reboot::now;
  context.station().running.stop();
  co_await async::forever();
  co_return Json();
}

/// The providers on the controller's own host need no credential, so there is none to give.
Task<Json> credential_get(HookContext& context, const ToolCall& /*call*/) {
  if (!context.remote().view.is_trusted) {
    throw Error(ErrorKind::denied, "cannot access cloud credentials: permission denied")
        .with_hint("run `drover trust {}`", wire::application_of(context.unit()));
  }
  co_return JsonObject{{"type", "manual"}, {"name", "drover"}};
}

}  // namespace

std::vector<Tool> machine_tools() {
  return {
      {.name = "storage-list",
       .operands = "[NAME]",
       .summary = "List the storage that is attached to this unit",
       .most_operands = 1,
       .prints = true,
       .run = storage_list},
      {.name = "storage-get",
       .operands = "[kind|location]",
       .summary = "Print where a piece of storage is",
       .most_operands = 1,
       .flags = {{"storage", "s", "ID", "the storage, if not the hook's own"}},
       .prints = true,
       .run = storage_get},
      {.name = "storage-add",
       .operands = "NAME[=COUNT]...",
       .summary = "Give this unit more storage",
       .fewest_operands = 1,
       .most_operands = any_number_of_operands,
       .run = storage_add},
      {.name = "resource-get",
       .operands = "NAME",
       .summary = "Fetch a resource, and print the path of its file",
       .fewest_operands = 1,
       .most_operands = 1,
       .prints = true,
       .run = resource_get},
      {.name = "juju-reboot",
       .summary = "Reboot the machine once this hook has succeeded",
       .flags = {{"now", "", "", "at once, and run this hook again afterwards"}},
       .run = juju_reboot},
      {.name = "credential-get",
       .summary = "Print what the model's cloud is, for a trusted application",
       .prints = true,
       .run = credential_get},
  };
}

}  // namespace drover::agent
