#include "role/packing/objections.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "jinja/inspection.hpp"
#include "play/check/inquiry.hpp"
#include "play/connection/dialer.hpp"
#include "role/packing/foresight.hpp"
#include "role/packing/values.hpp"

namespace drover::role::packing {
namespace {

using data::Value;
using play::check::Severity;

/// The check leaves these as warnings, since they can be installed before a run. A unit cannot.
bool is_of_missing_role(const Error& error) {
  static const data::Regex message("the (role|playbook) '.*' was not found");
  return error.kind() == ErrorKind::not_found && message.match(error.message());
}

/// Whether the place is in a task that no usual system comes to.
bool is_for_other_systems(const Place& place, const Study& study) {
  if (place.file == study.definition().source.origin().place().file) return false;
  const play::check::TaskNeeds* nearest = nullptr;
  for (const play::check::TaskNeeds& task : study.report().tasks) {
    if (!task.origin || task.origin.source->file != place.file || task.origin.line > place.line)
      continue;
    if (nearest == nullptr || task.origin.line > nearest->origin.line) nearest = &task;
  }
  return nearest != nullptr &&
         !study.likely_tasks().contains(playbook::position_of(nearest->origin));
}

void add_findings(const Study& study, Objections& all) {
  for (const auto& [severity, error] : study.report().findings) {
    // Vaults are opened before this, and lookups are left to the unit on purpose.
    const bool is_settled = error.kind() == ErrorKind::denied || error.kind() == ErrorKind::refused;
    if (severity == Severity::error || is_of_missing_role(error)) {
      all.errors.push_back(error);
    } else if (severity == Severity::warning && !is_settled &&
               !is_for_other_systems(error.place().value_or(Place()), study)) {
      all.warnings.push_back(error);
    }
  }
}

void add_absolute_files(const Study& study, Objections& all) {
  for (const fs::path& file : study.report().files.elsewhere) {
    all.warnings.push_back(
        Error(ErrorKind::not_found,
              "{} is named by its absolute path, so it is not packed, and a unit reads its own",
              file.string())
            .with_hint("to pack it, name it by a relative path"));
  }
}

bool is_own_host(const Value& host) {
  return jinja::is_omit(host) || host == "" || host == "localhost" || host == "127.0.0.1" ||
         host == Study::stand_in;
}

Error remote_connection(const Value& connection) {
  return Error(ErrorKind::not_supported,
               "the connection '{}' cannot be used: a unit runs its role on its own machine",
               data::to_str(connection))
      .with_hint("remove it, or make it 'local'");
}

void check_reach(const play::Viewpoint& viewpoint, const play::SurveyedTask& task, Study& study,
                 Objections& all) {
  const playbook::TaskSpec& spec = *task.spec;
  const auto foreseen = [&](const Value& written) {
    return foresee(written, *viewpoint.variables_for(task), study.engine());
  };
  if (const Value* delegate = spec.keyword("delegate_to")) {
    const std::optional<Value> host = foreseen(*delegate);
    if (!host || !is_own_host(*host)) {
      const Error error =
          Error(ErrorKind::not_supported,
                "a task cannot be delegated to '{}': a unit runs its role on its own machine",
                data::to_str(*delegate))
              .with_hint(
                  "publish what the other host needs through a relation, and let its own role act "
                  "on that");
      all.errors.push_back(play::check::placed_in(error, *delegate, spec));
    }
  }
  if (const Value* connection = spec.keyword("connection")) {
    const std::optional<Value> type = foreseen(*connection);
    if (type && !jinja::is_omit(*type) && !play::is_local_connection(*type)) {
      all.errors.push_back(play::check::placed_in(remote_connection(*type), *connection, spec));
    }
  }
}

void check_connection_variable(const Value& variables, Objections& all) {
  const Value* type = variables.find("ansible_connection");
  if (type == nullptr || jinja::has_templates(*type) || play::is_local_connection(*type)) return;
  all.errors.push_back(playbook::placed(remote_connection(*type), *type));
}

void check_play(const Sighting& sighting, Study& study, Objections& all) {
  const playbook::Play& play = sighting.viewpoint.play();
  check_connection_variable(play.variables, all);
  for (const Value& prompt : play.prompts) {
    const Value name = prompt.as_dict().get("name");
    if (!prompt.as_dict().get("default").is_none()) continue;
    all.errors.push_back(playbook::placed(
        Error(ErrorKind::not_supported,
              "the prompt for '{}' has no default, and a unit has nobody to ask",
              data::to_str(name))
            .with_hint("give it a 'default', which `drover config` can then change"),
        prompt));
  }
  for (const play::SurveyedTask& task : sighting.survey.tasks)
    check_reach(sighting.viewpoint, task, study, all);
  for (const play::SurveyedTask& task : sighting.survey.unfollowed) {
    if (task.spec->action != "include_role") continue;
    all.warnings.push_back(play::check::placed_in(
        Error(ErrorKind::not_found,
              "only a run knows which role this includes, so it may not be packed")
            .with_hint("give the variables of its name in 'vars'"),
        {}, *task.spec));
  }
}

void check_hosts(const Study& study, Objections& all) {
  std::set<std::string> others;
  bool names_a_group = false;
  for (const auto* plays : {&study.plays(), &study.idle_plays()}) {
    for (const playbook::Play& play : *plays) {
      for (const Value& hosts : playbook::as_items(play.source.as_dict().get("hosts"))) {
        if (hosts == "all" || hosts == "localhost") continue;
        others.insert(data::to_str(hosts));
        names_a_group = names_a_group || plays == &study.plays();
      }
    }
  }
  if (others.empty() || (study.has_play_for_units() && names_a_group)) return;
  const Definition& definition = study.definition();
  const Error error =
      Error(ErrorKind::invalid, "{} of {} would run on the units of {}",
            study.has_play_for_units() ? "only the plays for all hosts" : "no play",
            definition.title(), definition.application)
          .with_hint("its plays are for {}; put the units in one with 'groups: [NAME]'",
                     join(others, ", "));
  (study.has_play_for_units() ? all.warnings : all.errors)
      .push_back(playbook::placed(error, definition.source));
}

void remove_repeats(std::vector<Error>& errors) {
  std::set<std::string> seen;
  std::erase_if(errors, [&](const Error& error) {
    const Place place = error.place().value_or(Place());
    return !seen.insert(fmt::format("{}:{}:{}", place.file, place.line, error.message())).second;
  });
}

/// Whether the template tests for the variable, gives it a default, or may set it itself.
bool is_guarded(const std::string& text, const jinja::Mention& mention) {
  static const data::Regex guard(
      R"(\|\s*(ansible\.builtin\.)?(default|d)\b|\bis\s+(not\s+)?(un)?defined\b)");
  const std::size_t start = text.rfind("{{", mention.offset);
  if (mention.is_in_branch || start == std::string::npos) return true;
  const data::Regex in_statement(fmt::format(R"((?s)\{{%((?!%\}}).)*\b{}\b)", mention.name));
  return guard.search(text.substr(start, text.find("}}", mention.offset) - start)) ||
         in_statement.search(text);
}

}  // namespace

Objections objections_to(Study& study) {
  Objections all;
  add_findings(study, all);
  add_absolute_files(study, all);
  check_hosts(study, all);
  check_connection_variable(study.definition().variables, all);
  for (const Sighting& sighting : study.sightings()) check_play(sighting, study, all);
  remove_repeats(all.errors);
  remove_repeats(all.warnings);
  return all;
}

std::vector<Error> undefined_variables_in(Study& study,
                                          const std::function<bool(const std::string&)>& is_named,
                                          const std::vector<std::string>& options) {
  std::vector<Error> errors;
  if (study.sightings().empty()) return errors;
  const play::Viewpoint& viewpoint = study.sightings().front().viewpoint;
  const play::SharedVariables variables = viewpoint.variables_for(viewpoint.whole_play());
  const auto is_known = [&](const std::string& name) {
    // The test also knows Ansible's magic variables, and functions such as `range`.
    const Value test = Value::trusted(fmt::format("{{{{ {} is defined }}}}", name));
    return is_named(name) || foresee(test, *variables, study.engine()) != Value(false);
  };
  const Definition& definition = study.definition();
  for_each_leaf(data::List{definition.publications, definition.ports}, [&](const Value& text) {
    if (!text.is_string() || !jinja::has_templates(text)) return;
    jinja::Inspection inspection;
    try {
      inspection = jinja::inspect_string(study.engine(), text);
    } catch (const Error&) {
      return;  // The check has reported it.
    }
    for (const jinja::Mention& mention : inspection.mentions) {
      if (mention.kind != jinja::Mention::Kind::variable || is_guarded(text.as_string(), mention) ||
          is_known(mention.name))
        continue;
      Error error =
          Error(ErrorKind::invalid, "'{}' is undefined: neither {} nor 'vars' has it", mention.name,
                definition.title())
              .with_hint("define it in 'vars', or give it a default: {{{{ {} | default('') }}}}",
                         mention.name)
              .at(inspection.place_of(mention.offset));
      const auto nearest = closest_match(mention.name, options);
      errors.push_back(nearest ? std::move(error).with_hint("did you mean '{}'?", *nearest)
                               : error);
    }
  });
  return errors;
}

}  // namespace drover::role::packing
