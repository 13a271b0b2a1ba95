#include "play/check/inquiry.hpp"

#include <algorithm>

#include "base/sorting.hpp"

namespace drover::play::check {
namespace {

const char* advice_on(const playbook::Fault& fault) {
  const bool has_hint = !fault.error.hint().empty();
  switch (fault.error.kind()) {
    case ErrorKind::denied:
      return "give the vault's password to have it checked";
    case ErrorKind::refused:
      return "what it names was not checked";
    case ErrorKind::not_found:
      if (has_hint) return "";
      return fault.is_certain ? "correct the name, or add what is missing"
                              : "a run fails only if it comes to this while that is missing";
    default:
      return "";
  }
}

}  // namespace

void Inquiry::report(Severity severity, Error error, std::string_view advice) {
  if (!advice.empty()) {
    const std::string hint = error.hint();
    const char* joint = hint.ends_with('?') ? " Else " : "; ";
    error = std::move(error).with_hint("{}{}{}", hint, hint.empty() ? "" : joint, advice);
  }
  const Place place = error.place().value_or(Place());
  const Finding finding{.severity = severity, .error = error};
  const auto [known, is_new] =
      findings_.try_emplace({place.file, place.line, place.column, error.message()}, finding);
  if (severity < known->second.severity) known->second = finding;
}

void Inquiry::report(const playbook::Faults& faults) {
  for (const playbook::Fault& fault : faults) {
    report(error_if(fault.is_certain), fault.error, advice_on(fault));
  }
}

void Inquiry::report_unreadable(const Error& error, bool is_needed) {
  const playbook::Fault fault{.error = error,
                              .is_certain = is_needed && error.kind() != ErrorKind::denied};
  report(error_if(fault.is_certain), error, advice_on(fault));
}

void Inquiry::report_unknown_plugin(Severity severity, Error error) {
  if (!lacks_roles_) return report(severity, std::move(error));
  report(Severity::warning, std::move(error), "a role that could not be read may have it");
}

std::vector<Finding> Inquiry::findings() const {
  const data::SecretMask& secrets = reading_.options.loader.secrets();
  std::vector<Finding> all;
  for (const auto& [key, finding] : findings_) {
    all.push_back({.severity = finding.severity, .error = secrets.hide_in(finding.error)});
  }
  sort_stably(all, &Finding::severity);
  return all;
}

Error placed_in(Error error, const data::Value& value, const playbook::TaskSpec& task) {
  return playbook::placed(playbook::placed(std::move(error), value),
                          data::Value::trusted("", task.origin));
}

Place place_of_key(const playbook::TaskSpec& task, const std::string& key) {
  if (!task.origin) return {};
  // A task keeps none of its keys' places, but in block style they all begin in its own column.
  const auto indent = static_cast<std::size_t>(std::max(task.origin.column, 1) - 1);
  std::string_view rest = task.origin.source->text;
  for (data::Origin at{task.origin.source, 1, task.origin.column}; !rest.empty(); ++at.line) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (at.line < task.origin.line || line.size() <= indent) continue;
    const bool is_outside = line.find_first_not_of(' ') < indent && line.find('#') == line.npos;
    if (at.line > task.origin.line && is_outside) break;
    if (line.substr(indent).starts_with(key + ":")) return at.place();
  }
  return task.origin.place();
}

}  // namespace drover::play::check
