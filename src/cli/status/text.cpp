#include "cli/status/text.hpp"

#include <algorithm>

#include "cli/input/model_choice.hpp"
#include "cli/output/table.hpp"
#include "cli/status/lookup.hpp"

namespace drover::cli {
namespace {

Cell state_cell(const wire::Status& status) {
  static const std::set<std::string> good{"active", "idle", "started", "running"};
  static const std::set<std::string> bad{"error", "blocked", "lost",
                                         "down",  "ended",   "provisioning error"};
  if (good.contains(status.current)) return {status.current, Colour::green};
  return {status.current, bad.contains(status.current) ? Colour::red : Colour::yellow};
}

std::string message_with_life(const std::string& message, wire::Life life) {
  return life == wire::Life::alive ? message : fmt::format("({}) {}", name_of(life), message);
}

std::vector<Row> model_rows(const wire::ModelStatus& model) {
  return {{"Model", "Controller", "Provider", "Version"},
          {model.name, controller_name, model.provider, DROVER_VERSION,
           message_with_life("", model.life)}};
}

std::string application_rules(const wire::ApplicationStatus& application) {
  std::vector<std::string> rules;
  if (application.min_units > 0) rules.push_back(fmt::format("min {}", application.min_units));
  if (application.is_protected) rules.emplace_back("protected");
  if (application.batch > 0) rules.push_back(fmt::format("batch {}", application.batch));
  if (application.is_paused) rules.emplace_back("paused");
  return join(rules, ", ");
}

std::vector<Row> application_rows(const wire::ModelStatus& model) {
  std::vector<Row> rows{
      {"App", "Version", "Status", "Scale", "Charm", "Rev", "Exposed", "Rules", "Message"}};
  for (const wire::ApplicationStatus& application : model.applications) {
    rows.push_back({application.name, application.version, state_cell(application.status),
                    std::to_string(application.units.size()), application.charm_name,
                    std::to_string(application.charm_revision), application.exposed ? "yes" : "no",
                    application_rules(application),
                    message_with_life(application.status.message, application.life)});
  }
  return rows;
}

Row unit_row(const wire::UnitStatus& unit) {
  const bool is_principal = unit.principal.empty();
  const std::string& message =
      unit.workload.message.empty() ? unit.agent.message : unit.workload.message;
  return {(is_principal ? "" : "  ") + unit.name + (unit.is_leader ? "*" : ""),
          state_cell(unit.workload),
          state_cell(unit.agent),
          is_principal ? unit.machine : "",
          unit.addresses.public_address,
          join(port_names(unit.ports), ","),
          (unit.is_paused ? "(paused) " : "") + message_with_life(message, unit.life)};
}

std::vector<Row> unit_rows(const wire::ModelStatus& model) {
  std::vector<Row> rows{
      {"Unit", "Workload", "Agent", "Machine", "Public address", "Ports", "Message"}};
  Subordinates subordinates = subordinates_in(model);
  for (const wire::UnitStatus* unit : all_units(model)) {
    if (!unit->principal.empty()) continue;
    rows.push_back(unit_row(*unit));
    for (const auto* subordinate : subordinates[unit->name]) rows.push_back(unit_row(*subordinate));
  }
  return rows;
}

std::vector<Row> machine_rows(const wire::ModelStatus& model) {
  std::vector<Row> rows{{"Machine", "State", "Address", "Inst id", "Message"}};
  for (const wire::MachineStatus& machine : model.machines) {
    std::string message = machine.instance.current;
    if (!machine.instance.message.empty()) message += ": " + machine.instance.message;
    if (!machine.agent.message.empty()) message += "; " + machine.agent.message;
    rows.push_back({machine.id, state_cell(machine.agent), machine.addresses.public_address,
                    machine.instance_id, message_with_life(message, machine.life)});
  }
  return rows;
}

const char* relation_type(const wire::RelationStatus& relation) {
  if (relation.sides.size() == 1) return "peer";
  return relation.scope == wire::Scope::container ? "subordinate" : "regular";
}

std::vector<Row> relation_rows(const wire::ModelStatus& model) {
  std::vector<Row> rows{{"Integration provider", "Requirer", "Interface", "Type", "Message"}};
  for (const wire::RelationStatus& relation : model.relations) {
    rows.push_back({relation.sides.front().label(), relation.sides.back().label(),
                    relation.sides.front().endpoint.interface, relation_type(relation),
                    message_with_life("", relation.life)});
  }
  return rows;
}

std::string exposure_text(const wire::UnitStatus& unit) {
  if (unit.ports.empty()) return fmt::format("{} is exposed, but has opened no port.\n", unit.name);
  const std::string& address = unit.addresses.public_address;
  std::string text = fmt::format("{} is exposed at {} on {}\n", unit.name, address,
                                 join(port_names(unit.ports), ", "));
  const std::string host = address.find(':') == std::string::npos ? address : "[" + address + "]";
  for (const wire::PortRange& range : unit.ports) {
    if (range.protocol != wire::Protocol::tcp) continue;
    text += fmt::format("http://{}:{}/\n", host, range.from);
  }
  return text;
}

}  // namespace

std::string status_tables(const wire::ModelStatus& model, StatusStyle style) {
  std::vector<std::vector<Row>> tables{model_rows(model), application_rows(model), unit_rows(model),
                                       machine_rows(model)};
  if (style.with_relations) tables.push_back(relation_rows(model));

  std::vector<std::string> sections;
  for (const std::vector<Row>& rows : tables) {
    if (rows.size() > 1) sections.push_back(render_table(rows, style.with_colour));
  }
  if (model.applications.empty() && model.machines.empty()) {
    sections.push_back(fmt::format("Model '{}' is empty.\n", model.name));
  }
  if (!model.notes.empty()) sections.push_back(notes_text(model));
  return join(sections, "\n");
}

std::string settled_summary(const wire::ModelStatus& model) {
  const std::vector<const wire::UnitStatus*> units = all_units(model);
  std::string text =
      fmt::format("Model '{}' is settled: {}, {} on {}.\n", model.name,
                  counted(model.applications.size(), "application"), counted(units.size(), "unit"),
                  counted(model.machines.size(), "machine"));
  for (const wire::UnitStatus* unit : units) {
    const wire::Status& state = unit->workload;
    if (state.current == "active" || state.current == "unknown") continue;
    text += fmt::format("{} says '{}'{}{}\n", unit->name, state.current,
                        state.message.empty() ? "" : ": ", printable_line(state.message));
  }
  text += notes_text(model);
  for (const wire::ApplicationStatus& application : model.applications) {
    if (!application.exposed) continue;
    if (!application.exposed_to.empty()) {
      text += fmt::format("{} is exposed only to {}\n", application.name,
                          join(application.exposed_to, ", "));
    }
    for (const wire::UnitStatus& unit : application.units) text += exposure_text(unit);
  }
  return printable(text);
}

std::string notes_text(const wire::ModelStatus& model) {
  std::string text;
  for (const std::string& note : model.notes) text += "Note: " + printable_line(note) + "\n";
  return text;
}

}  // namespace drover::cli
