#include "controller/views/news.hpp"

#include "controller/views/status.hpp"

namespace drover::controller {
namespace {

using model::Delta;

// Each `told` gives a change's text, or nothing if it is not worth a line.

template <typename Record>
std::string life_story(const Delta<Record>& delta) {
  if (!delta.before) return "added";
  if (!delta.after) return "removed";
  if (delta.before->life == wire::Life::alive && delta.after->life != wire::Life::alive) {
    return "being removed";
  }
  return "";
}

std::string told(const Delta<model::Machine>& delta) {
  if (std::string story = life_story(delta); !story.empty()) return story;
  if (delta.after->failures > delta.before->failures) return "failed: " + delta.after->error;
  if (delta.before->error.empty() && !delta.after->error.empty())
    return "does not answer yet: " + delta.after->error;
  if (delta.before->fate == model::Fate::running && delta.after->fate != model::Fate::running)
    return "its instance has ended";
  if (delta.after->instance != delta.before->instance) return "running, waiting for its agent";
  if (delta.after->started && !delta.before->started) return "started";
  return "";
}

std::string told(const Delta<model::Application>& delta) {
  if (std::string story = life_story(delta); !story.empty()) return story;
  if (delta.after->charm != delta.before->charm) return "given another charm";
  if (delta.after->exposed_to != delta.before->exposed_to && !delta.after->exposed_to.empty()) {
    return "exposed to " + join(delta.after->exposed_to, ", ");
  }
  if (delta.after->exposed == delta.before->exposed &&
      delta.after->exposed_to == delta.before->exposed_to) {
    return "";
  }
  return delta.after->exposed ? "exposed" : "unexposed";
}

std::string told(const Delta<model::Unit>& delta) {
  return delta.before ? life_story(delta) : "added on machine " + delta.after->machine;
}

std::string told(const Delta<model::Report>& delta) {
  if (!delta.before || !delta.after) return "";
  if (delta.after->failure && delta.after->failure != delta.before->failure) {
    return fmt::format("{} (attempt {})", status_line(*delta.after),
                       delta.after->failure->attempts);
  }
  const std::string line = status_line(*delta.after);
  return line == status_line(*delta.before) ? "" : line;
}

std::string told(const Delta<model::Rollout>& delta) {
  if (!delta.after) return "rolled out";
  if (!delta.after->halted_by.empty()) return "rollout halted by " + delta.after->halted_by;
  return delta.after->units.empty() ? "" : "rolling out to " + join(delta.after->units, ", ");
}

std::pair<std::string, std::string> entity_and_text(const model::Change& change) {
  if (const auto* machine = std::get_if<Delta<model::Machine>>(&change)) {
    return {"machine " + machine->latest().id, told(*machine)};
  }
  if (const auto* application = std::get_if<Delta<model::Application>>(&change)) {
    return {application->latest().name, told(*application)};
  }
  if (const auto* config = std::get_if<Delta<model::Config>>(&change)) {
    return {config->latest().application, config->before && config->after ? "configured" : ""};
  }
  if (const auto* rollout = std::get_if<Delta<model::Rollout>>(&change)) {
    return {rollout->latest().application, told(*rollout)};
  }
  if (const auto* unit = std::get_if<Delta<model::Unit>>(&change)) {
    return {unit->latest().name, told(*unit)};
  }
  if (const auto* report = std::get_if<Delta<model::Report>>(&change)) {
    return {report->latest().unit, told(*report)};
  }
  if (const auto* relation = std::get_if<Delta<model::Relation>>(&change)) {
    return {"relation " + relation->latest().label(), life_story(*relation)};
  }
  return {};
}

}  // namespace

std::optional<wire::client::Progress> news_of(const model::Change& change) {
  auto [entity, text] = entity_and_text(change);
  if (text.empty()) return std::nullopt;
  return wire::client::Progress{.entity = std::move(entity), .text = std::move(text)};
}

std::string status_line(const model::Report& report) {
  const wire::Status status = workload_of(report);
  if (status.current == "unknown") return "idle";
  return status.message.empty() ? status.current : status.current + ": " + status.message;
}

}  // namespace drover::controller
