#include "play/check/check.hpp"

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "jinja/restraint.hpp"
#include "play/actions/python.hpp"
#include "play/check/files.hpp"
#include "play/check/handlers.hpp"
#include "play/check/invocations.hpp"
#include "play/connection/dialer.hpp"
#include "play/strategy/refusals.hpp"
#include "playbook/playbook.hpp"
#include "playbook/selection.hpp"

namespace drover::play::check {
namespace {

using playbook::Play;

/// It is in no inventory, and so has no variables of its own.
constexpr const char* nameless_host = "(no host)";

/// All that a task's checks depend on, save its variables.
std::string circumstances_of(const SurveyedTask& task, const Play& play) {
  std::vector<std::string> parts = actions::collections_of(*task.spec);
  parts.insert(parts.end(), {identity_of(*task.spec), play.folder.string(),
                             task.is_conditional ? "conditional" : "certain"});
  for (const playbook::RoleUse* use = task.spec->role.get(); use; use = use->parent.get()) {
    parts.push_back(use->role->folder);
  }
  return join(parts, "\n");
}

bool has_computed_plan(const Play& play) {
  return std::ranges::any_of(playbook::Names{"gather_facts", "hosts", "max_fail_percentage", "name",
                                             "order", "serial", "strategy"},
                             [&](const std::string& keyword) {
                               return jinja::has_templates(play.source.as_dict().get(keyword));
                             });
}

class Checker {
 public:
  explicit Checker(const RunOptions& options)
      : options_(with_masked_warnings(options)),
        reading_(options_),
        inquiry_(reading_),
        templates_(inquiry_),
        files_(inquiry_, templates_) {
    reading_.library.collect_faults(&faults_);
  }

  Report run(const std::vector<PlayLoader>& playbooks) {
    templates_.add_variables(options_.extra_variables);
    for (const PlayLoader& load : playbooks) look_at_playbook(load);
    templates_.finish();
    return {.findings = inquiry_.findings(), .tasks = std::move(tasks_), .files = files_.found()};
  }

 private:
  void look_at_playbook(const PlayLoader& load) {
    std::vector<Play> plays;
    reading_.library.attempt([&] { plays = load(reading_.library); });
    const auto may_be_a_role = [](const playbook::Fault& fault) {
      return !fault.is_certain && fault.error.kind() == ErrorKind::not_found;
    };
    if (std::ranges::any_of(faults_, may_be_a_role)) inquiry_.note_missing_roles();
    for (const Play& play : plays) {
      reading_.library.attempt([&] { look_at_play(play); }, {play.source}, play.scope.get());
    }
    inquiry_.report(faults_);
    faults_.clear();
  }

  void look_at_play(const Play& play) {
    reading_.use_variables_beside(play.folder);
    const Plan plan = plan_for(play);
    const data::Value magic = magic_at_start(play, plan);
    std::deque<Survey> surveys;
    for (const std::string& host : hosts_to_stand_for(plan)) {
      const Viewpoint viewpoint(reading_, play, magic, host);
      const auto is_the_same = [&](const Survey& survey) { return survey.holds_for(viewpoint); };
      if (std::ranges::any_of(surveys, is_the_same)) continue;
      look_at_survey(viewpoint, surveys.emplace_back(survey_play(viewpoint, Reach::candidates)),
                     is_local(plan, viewpoint));
    }
    reading_.library.attempt([&] { refuse_python_machinery(options_, play); });
  }

  /// With no hosts, if it cannot be made.
  Plan plan_for(const Play& play) {
    try {
      return reading_.plan_for(play, {default_answers(play)});
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::denied) {
        inquiry_.report_unreadable(error, false);
      } else if (error.kind() == ErrorKind::not_found) {
        inquiry_.report(Severity::warning, error,
                        "check with the run's --inventory and --extra-vars");
      } else {
        inquiry_.report(error_if(!has_computed_plan(play)), error);
      }
      return {};
    }
  }

  /// A play with no hosts may get some from `group_by` or another inventory, so any host serves.
  HostNames hosts_to_stand_for(const Plan& plan) {
    HostNames hosts = plan.hosts;
    if (hosts.empty()) {
      hosts = options_.inventory.hosts_matching_quietly("all");
      hosts.resize(1, "localhost");
    }
    std::erase_if(hosts, [&](const std::string& host) { return !add_variables_of(host); });
    return hosts.empty() ? HostNames{nameless_host} : hosts;
  }

  /// Tells whether they could be read.
  bool add_variables_of(const std::string& host) {
    try {
      for (const data::Value& layer : options_.inventory.variables_of(host)) {
        templates_.add_variables(layer);
      }
      return true;
    } catch (const Error& error) {
      inquiry_.report_unreadable(error, true);
      return false;
    }
  }

  static bool is_local(const Plan& plan, const Viewpoint& viewpoint) {
    if (plan.hosts.empty()) return false;
    const auto variables = viewpoint.variables_for(viewpoint.whole_play());
    return playbook::is_among("localhost", plan.hosts) ||
           playbook::is_among("127.0.0.1", plan.hosts) ||
           is_local_connection(viewpoint.reading().options.settings.connection) ||
           is_local_connection(variables->find("ansible_connection").value_or(data::Value()));
  }

  void look_at_survey(const Viewpoint& viewpoint, const Survey& survey, bool is_play_local) {
    if (survey.lacks_roles) inquiry_.note_missing_roles();
    inquiry_.report(survey.faults);
    for (const SurveyedTask& include : survey.unfollowed) note_unfollowed(*include.spec);

    templates_.add_variables(viewpoint.play().variables);
    for (const data::Value& file : viewpoint.play_files()) templates_.add_variables(file);
    files_.look_at_vars_files(viewpoint);
    std::set<const playbook::Scope*> scopes;
    for (const SurveyedTask& task : survey.tasks) {
      look_at_surroundings(*task.spec, scopes);
      if (circumstances_.insert(circumstances_of(task, viewpoint.play())).second) {
        look_at_task(viewpoint, task);
      }
      files_.note_writes(*task.spec, is_play_local);
    }
    check_notifications(inquiry_, viewpoint, survey, faults_);
  }

  void note_unfollowed(const playbook::TaskSpec& include) {
    const bool is_for_role = include.action == "include_role";
    inquiry_.report(
        Severity::note,
        Error(ErrorKind::not_found, "only a run knows which {} this includes",
              is_for_role ? "role" : "file")
            .at(place_of_key(include, include.written_action)),
        is_for_role ? "to have it checked, give its variables with --extra-vars"
                    : "the files of its tasks/ folder that the name may fit were checked instead");
  }

  /// A task that was checked before may now be under other blocks, imports and roles.
  void look_at_surroundings(const playbook::TaskSpec& task,
                            std::set<const playbook::Scope*>& seen) {
    templates_.add_variables(task.scope->variables);
    for (const playbook::Scope* scope = task.scope->outer.get(); scope && seen.insert(scope).second;
         scope = scope->outer.get()) {
      Uses uses;
      templates_.look_at_keywords(scope->keywords, uses);
      templates_.add_variables(scope->variables);
      if (!task.role || scope->folder.empty()) continue;
      templates_.add_role(*task.role->role);
      for (const auto& dependency : task.role->dependencies) templates_.add_role(*dependency);
      templates_.add_variables(task.role->parameters);
    }
  }

  void look_at_task(const Viewpoint& viewpoint, const SurveyedTask& task) {
    const playbook::TaskSpec& spec = *task.spec;
    Uses uses = templates_.look_at(spec);
    files_.look_at(viewpoint, task, uses);
    templates_.follow_variables(*viewpoint.variables_for(task), uses);

    const auto [position, is_new] = positions_.emplace(identity_of(spec), tasks_.size());
    if (is_new) {
      const std::string title = playbook::with_role_name(spec, spec.title());
      tasks_.push_back({.title = options_.loader.secrets().hide_in_text(title),
                        .action = spec.written_action,
                        .origin = spec.origin});
    }
    TaskNeeds& needs = tasks_[position->second];
    needs.plugins.merge(uses.plugins);
    const std::string reason = check_invocation(inquiry_, viewpoint, task);
    if (!reason.empty()) needs.module_reason = reason;
  }

  const RunOptions options_;
  Reading reading_;
  playbook::Faults faults_;  ///< Of the playbook at hand.
  Inquiry inquiry_;
  TemplateCheck templates_;
  FileCheck files_;
  std::set<std::string> circumstances_;
  std::map<std::string, std::size_t> positions_;  ///< In `tasks_`.
  std::vector<TaskNeeds> tasks_;
};

}  // namespace

Report check_playbooks(const RunOptions& options, const std::vector<fs::path>& playbooks) {
  std::vector<PlayLoader> loaders;
  for (const fs::path& file : playbooks) {
    loaders.emplace_back(
        [&file](playbook::Library& library) { return playbook::load_playbook(library, file); });
  }
  return check_plays(options, loaders);
}

Report check_plays(const RunOptions& options, const std::vector<PlayLoader>& loaders) {
  const jinja::Restraint restraint;
  return Checker(options).run(loaders);
}

}  // namespace drover::play::check
