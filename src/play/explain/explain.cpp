#include "play/explain/explain.hpp"

#include <algorithm>
#include <deque>

#include "base/sorting.hpp"
#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "jinja/restraint.hpp"
#include "play/explain/host_account.hpp"
#include "playbook/playbook.hpp"
#include "playbook/selection.hpp"

namespace drover::play {
namespace {

/// Tasks that have the same variables.
struct SharedSight {
  std::vector<SurveyedTask> tasks;
  bool has_own_variables = false;  ///< Those of a block, an include or the task.
};

/// Those without variables of their own come first.
std::vector<SharedSight> sights_in(const Survey& survey) {
  std::vector<SharedSight> sights;
  std::map<std::array<const void*, 3>, std::size_t> positions;
  for (const SurveyedTask& task : survey.tasks) {
    const playbook::Scope* scope = task.spec->scope.get();
    while (scope != nullptr &&
           (!scope->variables.is_dict() || scope->variables.as_dict().empty())) {
      scope = scope->outer.get();
    }
    const std::array<const void*, 3> key{scope, task.spec->role.get(), task.public_roles.get()};
    const auto [known, is_new] = positions.emplace(key, sights.size());
    if (is_new) sights.push_back({.has_own_variables = scope != nullptr});
    sights[known->second].tasks.push_back(task);
  }
  sort_stably(sights, &SharedSight::has_own_variables);
  return sights;
}

/// For all the hosts of a play that include the same files.
struct SharedSurvey {
  Survey survey;
  std::vector<SharedSight> sights;
  std::map<std::string, std::vector<Setter>> setters;
};

void add_answers(HostAccount& account, const Viewpoint& viewpoint, const std::string& play,
                 const std::vector<SharedSight>& sights) {
  account.enter(viewpoint);
  const std::size_t usual = account.answer_for(viewpoint, viewpoint.whole_play());
  if (sights.empty()) account.add_place(usual, {.play = play});
  for (const SharedSight& sight : sights) {
    const std::size_t answer = account.answer_for(viewpoint, sight.tasks.front());
    const auto& use = sight.tasks.front().spec->role;
    const Whereabouts role{.play = play, .role = use ? use->role->full_name() : ""};
    if (answer == usual) {
      account.add_place(answer, {.play = play});
    } else if (use && (!sight.has_own_variables || account.has_place(answer, role))) {
      account.add_place(answer, role);
    } else {
      for (const SurveyedTask& task : sight.tasks) {
        account.add_place(answer, {.play = play, .role = role.role, .task = task.spec->title()});
      }
    }
  }
}

void add_names_defined_by(const Survey& survey, std::set<std::string>& names) {
  const auto add_keys = [&](const data::Dict& variables) {
    for (const auto& [name, value] : variables) names.insert(data::to_str(name));
  };
  for (const auto& use : survey.roles) {
    add_keys(use->role->defaults);
    add_keys(use->role->variables);
  }
  for (const SurveyedTask& task : survey.tasks) {
    const playbook::Scope& own = *task.spec->scope;
    if (own.variables.is_dict()) add_keys(own.variables.as_dict());
    if (task.spec->action == "set_fact") add_keys(task.spec->arguments);
    if (const data::Value* name = own.keywords.find("register")) names.insert(data::to_str(*name));
  }
}

class Explainer {
 public:
  Explainer(const RunOptions& options, Query query)
      : options_(with_masked_warnings(options)), reading_(options_), query_(std::move(query)) {}

  VariableReport run(const std::vector<fs::path>& playbooks) {
    fs::path folder;
    for (const fs::path& file : playbooks) {
      for (const playbook::Play& play : playbook::load_playbook(reading_.library, file)) {
        look_at(play);
        folder = play.folder;
      }
    }
    if (options_.limit || hosts_.empty()) look_at_hosts_of_no_play(folder);

    names_in_tasks_.erase(query_.variable);
    const std::string nearest =
        closest_match(query_.variable, {names_in_tasks_.begin(), names_in_tasks_.end()})
            .value_or("");
    std::map<std::string, std::size_t> positions;
    std::vector<Explanation>& all = report_.explanations;
    for (const std::string& host : hosts_) {
      Explanation explanation = accounts_.at(host).finish(nearest);
      const auto [known, is_new] =
          positions.emplace(data::write_json(fields_of(explanation)), all.size());
      if (is_new) all.push_back(std::move(explanation));
      all[known->second].hosts.push_back(host);
    }
    return std::move(report_);
  }

 private:
  void look_at(const playbook::Play& play) {
    reading_.use_variables_beside(play.folder);
    const Plan plan = reading_.plan_for(play, {default_answers(play)});
    if (plan.hosts.empty() && changes_inventory_) ++report_.plays_without_hosts;
    const data::Value magic = magic_at_start(play, plan);
    std::deque<SharedSurvey> surveys;
    for (const std::string& host : plan.hosts) {
      const Viewpoint viewpoint(reading_, play, magic, host);
      SharedSurvey& shared = survey_for(viewpoint, surveys);
      HostAccount& account = account_of(host);
      add_answers(account, viewpoint, plan.name, shared.sights);
      for (const std::string& name : account.variables()) {
        const auto [setters, is_new] = shared.setters.try_emplace(name);
        if (is_new) setters->second = setters_of(name, viewpoint, plan, shared.survey);
        for (const Setter& setter : setters->second) account.add_setter(setter);
      }
    }
  }

  SharedSurvey& survey_for(const Viewpoint& viewpoint, std::deque<SharedSurvey>& surveys) {
    for (SharedSurvey& shared : surveys) {
      if (shared.survey.holds_for(viewpoint)) return shared;
    }
    Survey survey = survey_play(viewpoint);
    for (const SurveyedTask& task : survey.tasks) {
      changes_inventory_ |= task.spec->action == "group_by" || task.spec->action == "add_host";
    }
    add_names_defined_by(survey, names_in_tasks_);
    for (const SurveyedTask& include : survey.unfollowed) {
      if (!unread_.insert(identity_of(*include.spec)).second) continue;
      report_.unread_includes.push_back(include.spec->origin);
    }
    for (const playbook::Fault& fault : survey.faults) {
      options_.warn("not all that is included could be read: " + fault.error.message());
    }
    std::vector<SharedSight> sights = sights_in(survey);
    return surveys.emplace_back(
        SharedSurvey{.survey = std::move(survey), .sights = std::move(sights)});
  }

  /// They still have what the inventory and the command line give.
  void look_at_hosts_of_no_play(const fs::path& folder) {
    const data::Dict written{{"hosts", "all"}};
    const playbook::Play empty = playbook::load_play(reading_.library, written, folder);
    for (const std::string& host : options_.inventory.hosts_matching("all")) {
      if (accounts_.contains(host)) continue;
      add_answers(account_of(host), Viewpoint(reading_, empty, {}, host), "", {});
    }
  }

  HostAccount& account_of(const std::string& host) {
    const auto [entry, is_new] = accounts_.try_emplace(host, query_);
    if (is_new) hosts_.push_back(host);
    return entry->second;
  }

  const RunOptions options_;
  Reading reading_;
  const Query query_;
  std::vector<std::string> hosts_;
  std::map<std::string, HostAccount> accounts_;
  std::set<std::string> names_in_tasks_;
  std::set<std::string> unread_;
  bool changes_inventory_ = false;
  VariableReport report_;
};

}  // namespace

VariableReport explain_variable(const RunOptions& options, const std::vector<fs::path>& playbooks,
                                const std::string& expression, data::List extra_layers) {
  const data::Regex path(R"(([A-Za-z_]\w*)(?:\.\w+|\[(?:-?\d+|'[^'\\]*'|"[^"\\]*")\])*)");
  const auto match = path.full_match(expression);
  if (!match) {
    throw Error(ErrorKind::invalid, "--explain takes a variable's name, not '{}'", expression)
        .with_hint("write it as in http_port, db.port or users[0].name");
  }
  const jinja::Restraint restraint;
  Query query{.expression = expression,
              .variable = std::string(match->groups[1].value_or("")),
              .extra_layers = std::move(extra_layers)};
  try {
    return Explainer(options, std::move(query)).run(playbooks);
  } catch (const Error& error) {
    throw options.loader.secrets().hide_in(error);
  }
}

}  // namespace drover::play
