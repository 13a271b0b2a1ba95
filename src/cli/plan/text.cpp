#include "cli/plan/text.hpp"

#include "cli/output/format.hpp"
#include "cli/plan/hosts.hpp"
#include "cli/status/lookup.hpp"
#include "cli/status/losses.hpp"

namespace drover::cli {
namespace {

struct PlanLine {
  char mark;
  std::string text;
};

std::string shown_value(const Json& value) {
  return value.is_string() ? dump_json(value) : value_text(value);
}

void describe_options(const std::string& application, const JsonObject& changes,
                      const JsonObject& present, std::vector<PlanLine>& lines) {
  for (const auto& option : changes) {
    const std::string_view key = option.key();
    std::string text = option.value().is_null() ? fmt::format("reset {} {}", application, key)
                                                : fmt::format("set {} {}={}", application, key,
                                                              shown_value(option.value()));
    if (const Json* old = present.if_contains(key)) {
      text += fmt::format(" (was {})", shown_value(*old));
    }
    lines.push_back({'~', std::move(text)});
  }
}

void describe_adjustment(const wire::client::UpdateApplication& change, const Plan& plan,
                         std::vector<PlanLine>& lines) {
  const std::string& name = change.application;
  if (change.charm_id)
    lines.push_back(
        {'~', (plan.roles.contains(name) ? "refresh the role of " : "refresh ") + name});
  if (change.batch)
    lines.push_back({'~', fmt::format("set the batch of {} to {}", name, *change.batch)});
  if (change.is_trusted)
    lines.push_back({'~', (*change.is_trusted ? "trust " : "stop trusting ") + name});
  if (change.storage) lines.push_back({'~', "set the storage for new units of " + name});
  if (change.constraints) {
    lines.push_back({'~', fmt::format("set the constraints of {} to '{}'", name,
                                      wire::to_string(*change.constraints))});
  }
  if (change.min_units) {
    lines.push_back({'~', fmt::format("set the minimum of {} to {}", name,
                                      counted(*change.min_units, "unit"))});
  }
  if (!change.exposed_to.empty()) {
    lines.push_back({'~', fmt::format("expose {} to {}", name, join(change.exposed_to, ", "))});
  } else if (change.exposed) {
    lines.push_back({'~', (*change.exposed ? "expose " : "unexpose ") + name});
  }
  if (change.is_protected) {
    lines.push_back({'~', (*change.is_protected ? "protect " : "unprotect ") + name});
  }
}

void describe_growth(const wire::client::AddUnits& growth, const Plan& plan,
                     const wire::ModelStatus& model, std::vector<PlanLine>& lines) {
  const std::string& name = growth.application;
  lines.push_back(
      {'+', fmt::format("add {} to {}", counted(units_added_by(growth, model), "unit"), name)});
  std::map<std::string, std::size_t> refusals;
  for (const PlannedHost& planned : plan.hosts) {
    if (planned.application != name) continue;
    if (planned.host.empty()) {
      ++refusals[planned.refusal];
      continue;
    }
    const std::string unproven = wire::to_string(planned.unproven);
    lines.push_back({'+', fmt::format("take the host {} for {}{}", planned.host, name,
                                      unproven.empty() ? "" : ", if it has " + unproven)});
  }
  for (const auto& [refusal, count] : refusals) {
    lines.push_back(
        {'!', fmt::format("no host for {} of {}: {}", counted(count, "machine"), name, refusal)});
  }
}

std::vector<PlanLine> describe_changes(const Plan& plan, const wire::ModelStatus& model) {
  std::vector<PlanLine> lines;
  for (const auto& deploy : plan.deploy) {
    lines.push_back({'+', "deploy " + deploy.application +
                              (plan.roles.contains(deploy.application) ? ", from a role" : "")});
    describe_options(deploy.application, deploy.config, {}, lines);
  }
  for (const auto& [application, resource] : plan.attach) {
    lines.push_back({'~', fmt::format("attach the resource {} to {}", resource, application)});
  }
  for (const auto& change : plan.configure) {
    describe_adjustment(change, plan, lines);
    if (change.config.empty()) continue;
    describe_options(change.application, change.config,
                     find_application(model, change.application).config, lines);
  }
  for (const auto& relation : plan.relate) {
    lines.push_back({'+', fmt::format("relate {} {}", relation.first, relation.second)});
  }
  for (const auto& growth : plan.grow) describe_growth(growth, plan, model, lines);
  for (const auto& change : plan.adjust) describe_adjustment(change, plan, lines);
  for (const std::string& phrase : surplus_phrases(plan.remove, model)) {
    lines.push_back({'-', "remove " + phrase});
  }
  return lines;
}

}  // namespace

std::string plan_text(const Plan& plan, const wire::ModelStatus& model, bool with_colour) {
  static const std::map<char, Colour> colours{
      {'+', Colour::green}, {'~', Colour::yellow}, {'-', Colour::red}, {'!', Colour::red}};
  std::string text = plan.changes_nothing() ? fmt::format("No changes to model '{}'.\n", model.name)
                                            : fmt::format("Changes to model '{}':\n", model.name);
  for (const PlanLine& line : describe_changes(plan, model)) {
    const Colour colour = with_colour ? colours.at(line.mark) : Colour::none;
    text += fmt::format("  {} {}\n", painted({&line.mark, 1}, colour), printable_line(line.text));
  }
  if (!plan.keep.empty()) {
    text += "Not in the bundle, and kept unless you give --prune:\n";
    text += indented(join(surplus_phrases(plan.keep, model), "\n"), "  ");
  }
  return text;
}

std::vector<std::string> surplus_phrases(const Surplus& surplus, const wire::ModelStatus& model) {
  std::vector<std::string> phrases;
  for (const auto& relation : surplus.relations) {
    phrases.push_back(fmt::format("relation {} {}", relation.first, relation.second));
  }
  for (const std::string& unit : surplus.units) phrases.push_back("unit " + unit);
  for (const std::string& name : surplus.applications) {
    phrases.push_back(application_with_units(find_application(model, name)));
  }
  return phrases;
}

}  // namespace drover::cli
