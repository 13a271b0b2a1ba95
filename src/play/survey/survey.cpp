#include "play/survey/survey.hpp"

#include <algorithm>
#include <set>

#include "data/python.hpp"
#include "data/regex.hpp"
#include "playbook/action.hpp"
#include "playbook/builder.hpp"

namespace drover::play {
namespace {

using playbook::TaskSpec;

/// The arguments that say what is included.
data::Value include_request(const TaskSpec& include) {
  data::Dict arguments = include.arguments;
  arguments.erase("apply");
  return arguments;
}

std::vector<Viewpoint::Guess> guessed_requests(const Viewpoint& viewpoint,
                                               const SurveyedTask& include) {
  if (!include.spec->argument_templates.empty()) return {};
  return viewpoint.guess(include, include_request(*include.spec));
}

data::List values_of_guesses(const std::vector<Viewpoint::Guess>& guesses) {
  data::List values;
  for (const Viewpoint::Guess& guess : guesses) values.push_back(guess.value);
  return values;
}

bool may_be_passed_over(const TaskSpec& task) {
  const auto may_hold = [](const data::Value& flag) { return data::to_flag(flag).value_or(true); };
  return std::ranges::any_of(task.when, [](const data::Value& when) { return when != true; }) ||
         (task.loop && task.loop->is_string()) || playbook::is_among("never", task.tags) ||
         std::ranges::any_of(task.keyword_values("ignore_errors"), may_hold);
}

/// The files in a `tasks` folder that an include's template could come to.
std::set<fs::path> candidates_for(const TaskSpec& include) {
  if (include.action != "include_tasks" || !include.origin) return {};
  const data::Dict& arguments = include.arguments;
  const fs::path glob =
      template_as_glob(arguments.get(arguments.contains("file") ? "file" : "_raw_params"));
  std::vector<fs::path> bases{fs::path(include.origin.source->file).parent_path()};
  if (include.role) bases.push_back(include.role_folder / "tasks");
  std::set<fs::path> files;
  for (const fs::path& base : bases) {
    const fs::path folder = playbook::tidy_path(base / glob.parent_path());
    if (std::ranges::find(folder, fs::path("tasks")) == folder.end()) continue;
    std::error_code unreadable;
    for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
      const fs::path& file = entry.path();
      if (playbook::is_among(file.extension().string(), {".yml", ".yaml"}) &&
          file.stem() != "main" &&
          data::matches_glob(file.filename().string(), glob.filename().string())) {
        files.insert(file);
      }
    }
  }
  return files;
}

class Surveyor {
 public:
  Surveyor(const Viewpoint& viewpoint, const TaskFilter& may_run)
      : viewpoint_(viewpoint),
        may_run_(may_run),
        library_(viewpoint.reading().library),
        former_faults_(library_.collect_faults(&survey_.faults)) {}
  Surveyor(const Surveyor&) = delete;
  Surveyor& operator=(const Surveyor&) = delete;
  ~Surveyor() { library_.collect_faults(former_faults_); }

  Survey run(Reach reach) {
    const playbook::Play& play = viewpoint_.play();
    survey_.handlers = play.handlers;
    survey_.roles = play.roles;
    visit(*play.tasks, false);
    visit_handlers();
    if (reach == Reach::candidates) visit_candidates();
    return std::move(survey_);
  }

 private:
  // These two go by position, since what they visit may add more.

  void visit_handlers() {
    while (next_handlers_ < survey_.handlers.size()) {
      const playbook::HandlerGroup group = survey_.handlers[next_handlers_++];
      for (const auto& handler : group) visit(handler, is_speculating_);
    }
  }

  void visit_candidates() {
    is_speculating_ = true;
    for (std::size_t next = 0; next < survey_.unfollowed.size();) {
      const SurveyedTask include = survey_.unfollowed[next++];
      for (const fs::path& file : candidates_for(*include.spec)) {
        if (files_.insert(file.string()).second)
          follow(include, {{"file", file.string()}}, {}, true);
      }
    }
    visit_handlers();
  }

  void visit(const playbook::Block& block, bool is_conditional) {
    visit(block.body, is_conditional || !block.rescue.empty());
    visit(block.rescue, is_conditional);
    visit(block.always, is_conditional);
  }

  void visit(const playbook::Steps& steps, bool is_conditional) {
    for (const playbook::Step& step : steps) {
      if (const auto* block = std::get_if<std::shared_ptr<const playbook::Block>>(&step)) {
        visit(**block, is_conditional);
      } else {
        visit(std::get<std::shared_ptr<const TaskSpec>>(step), is_conditional);
      }
    }
  }

  void visit(const std::shared_ptr<const TaskSpec>& spec, bool is_conditional) {
    if (spec->is_implicit || (may_run_ && !may_run_(*spec))) return;
    const SurveyedTask task{.spec = spec,
                            .public_roles = public_roles_,
                            .is_conditional = is_conditional || may_be_passed_over(*spec),
                            .is_speculative = is_speculating_};
    if (spec->origin) files_.insert(spec->origin.source->file);
    survey_.tasks.push_back(task);
    if (!playbook::is_dynamic_include(*spec)) return;

    const std::vector<Viewpoint::Guess> requests = guessed_requests(viewpoint_, task);
    const bool is_guessed = jinja::has_templates(include_request(*spec));
    if (is_guessed) survey_.guessed.emplace_back(task, values_of_guesses(requests));
    if (requests.empty()) survey_.unfollowed.push_back(task);
    if (requests.empty() && spec->action == "include_role") survey_.lacks_roles = true;
    for (const Viewpoint::Guess& request : requests) {
      // With several items, none of them says what the included tasks will see.
      const data::Dict item = request.items.size() == 1 ? request.items.front() : data::Dict();
      follow(task, request.value.as_dict(), item, is_guessed);
    }
  }

  void follow(const SurveyedTask& include, const data::Dict& request, const data::Dict& item,
              bool is_guessed) {
    // Files that each include the next twice would otherwise take exponential time.
    constexpr int most_visits = 16;
    const std::string key = identity_of(*include.spec) + data::to_repr(request);
    if (being_followed_.contains(key) || ++visits_[key] > most_visits) return;

    const bool is_conditional = include.is_conditional || is_guessed;
    const std::size_t earlier_faults = survey_.faults.size();
    const playbook::Steps steps = load(*include.spec, request, item);
    for (playbook::Fault& fault : std::span(survey_.faults).subspan(earlier_faults)) {
      const bool is_missing = fault.error.kind() == ErrorKind::not_found;
      if (is_speculating_ || (is_conditional && is_missing)) fault.is_certain = false;
      if (is_missing && include.spec->action == "include_role") survey_.lacks_roles = true;
    }
    being_followed_.insert(key);
    visit(steps, is_conditional);
    being_followed_.erase(key);
  }

  playbook::Steps load(const TaskSpec& include, const data::Dict& request, const data::Dict& item) {
    playbook::Builder builder(library_, viewpoint_.play());
    playbook::Steps steps;
    const data::Value place = data::Value::trusted("", include.origin);
    library_.attempt([&] { steps = builder.load_include(include, request, item).first; }, {place},
                     include.scope.get());

    const playbook::Additions& added = builder.additions();
    std::ranges::copy(added.handlers, std::back_inserter(survey_.handlers));
    std::ranges::copy(added.roles, std::back_inserter(survey_.roles));
    for (const auto& use : added.public_roles) {
      auto roles = std::make_shared<playbook::RoleUses>(*public_roles_);
      std::erase_if(*roles, [&](const auto& old) { return old->role == use->role; });
      roles->push_back(use);
      public_roles_ = std::move(roles);
    }
    return steps;
  }

  const Viewpoint& viewpoint_;
  const TaskFilter& may_run_;
  playbook::Library& library_;
  Survey survey_;
  playbook::Faults* former_faults_;
  std::shared_ptr<const playbook::RoleUses> public_roles_ = std::make_shared<playbook::RoleUses>();
  std::set<std::string> being_followed_;
  std::map<std::string, int> visits_;
  std::set<std::string> files_;  ///< Those whose tasks were visited.
  std::size_t next_handlers_ = 0;
  bool is_speculating_ = false;
};

}  // namespace

bool Survey::holds_for(const Viewpoint& viewpoint) const {
  return std::ranges::all_of(guessed, [&](const auto& include) {
    return values_of_guesses(guessed_requests(viewpoint, include.first)) == include.second;
  });
}

Survey survey_play(const Viewpoint& viewpoint, Reach reach, const TaskFilter& may_run) {
  return Surveyor(viewpoint, may_run).run(reach);
}

std::string template_as_glob(const data::Value& written) {
  static const data::Regex tags(R"((?s)\{%.*%\}|\{\{.*?\}\})");
  return tags.substitute(data::to_str(written), "*").first;
}

std::string identity_of(const TaskSpec& task) {
  return playbook::position_of(task.origin);
}

}  // namespace drover::play
