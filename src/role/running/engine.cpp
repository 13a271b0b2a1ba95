#include "role/running/engine.hpp"

#include "play/bridge/inventory_plugins.hpp"
#include "play/run.hpp"
#include "role/running/python.hpp"

namespace drover::role {
namespace {

/// The machine's own ansible.cfg has no say: every unit must run the role alike.
settings::Settings settings_for(const Installed& charm) {
  settings::Settings settings;
  settings.inventory.clear();
  settings.warns_of_no_inventory = false;
  settings.host_pattern_mismatch = "ignore";
  settings.invalid_group_names = "ignore";
  settings.roles_path = {charm.folder / roles_folder};
  settings.collections_path = {charm.folder / collections_folder};
  return settings;
}

void fill_inventory(inventory::Inventory& inventory, const Situation& situation) {
  const Neighbourhood& all = situation.neighbourhood;
  for (const NeighbourHost& host : all.hosts) {
    const bool is_own = host.name == all.own_host;
    data::Dict variables = is_own ? situation.from_inventory : data::Dict();
    if (host.is_peer) variables.update(situation.chosen);
    variables.update(host.variables);
    if (is_own) variables.set("ansible_connection", "local");
    inventory.add_host(host.name, host.groups, variables);
  }
  inventory.set_limit(all.own_host + ",localhost");
}

void settle_in(play::Residence& residence, const Situation& situation) {
  const Neighbourhood& all = situation.neighbourhood;
  data::Dict variables = situation.chosen;
  variables.update(all.variables);
  variables.update(residence.variables);
  residence.variables = std::move(variables);
  residence.host = all.own_host;
  residence.leads = situation.leads();
  for (const NeighbourHost& host : all.hosts) residence.facts[host.name] = host.facts;
}

Task<void> follow_run(play::Events::Reader events, Transcript& transcript, Announcer* announcer) {
  while (const auto event = co_await events.next()) {
    transcript.take(**event);
    const auto* started = std::get_if<play::TaskStarted>(event->get());
    if (started != nullptr && announcer != nullptr) announcer->say(started->task->name);
  }
}

}  // namespace

Task<Transcript> run_here(const Situation& situation, fs::path playbook, play::Residence& residence,
                          Announcer* announcer) {
  constexpr std::size_t queued_events = 1024;
  Transcript transcript(situation.charm.folder);
  const data::Warn warn = [&](const std::string& text) {
    transcript.take(play::Notice{.text = text});
  };
  const settings::Settings settings = settings_for(situation.charm);
  data::Loader loader(situation.vault, warn);
  play::bridge::Bridge bridge(settings, loader, warn);
  bridge.set_home(bridge_home(situation.charm));
  play::bridge::InventoryPlugins plugins(bridge, settings);
  inventory::Inventory inventory({}, settings, loader, warn, &plugins);
  fill_inventory(inventory, situation);
  settle_in(residence, situation);

  async::SystemClock clock;
  play::Events events(queued_events, async::WhenFull::wait);
  const play::RunOptions options{
      .settings = settings,
      .loader = loader,
      .inventory = inventory,
      .bridge = bridge,
      .clock = clock,
      .events = events,
      .warn = warn,
      .ask_user = [](play::Question) -> Task<std::optional<std::string>> {
        co_return std::nullopt;
      },
      .pause = [&](Duration length) { return clock.sleep(residence.only_looks ? 0ms : length); },
      .check_mode = residence.only_looks,
      .residence = &residence,
      .reach = {.is_confined = true}};

  std::optional<Outcome<int>> outcome;
  const auto run_to_its_end = [&]() -> Task<void> {
    outcome =
        co_await async::attempt(play::run_playbooks(options, {situation.charm.folder / playbook}));
    events.shutdown();
  };
  std::vector<Task<void>> tasks;
  tasks.push_back(follow_run(events.join(), transcript, announcer));
  tasks.push_back(run_to_its_end());
  co_await async::run_all(std::move(tasks));
  if (outcome && !outcome->ok()) transcript.fail(outcome->error());
  co_return transcript;
}

}  // namespace drover::role
