#include "play/survey/survey.hpp"

#include <algorithm>
#include <set>

#include "data/python.hpp"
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

data::List guessed_requests(const Viewpoint& viewpoint, const SurveyedTask& include) {
  if (!include.spec->argument_templates.empty()) return {};
  data::List requests;
  for (const Viewpoint::Guess& guess : viewpoint.guess(include, include_request(*include.spec))) {
    requests.push_back(guess.value);
  }
  return requests;
}

bool may_be_passed_over(const TaskSpec& task) {
  const auto may_hold = [](const data::Value& flag) { return data::to_flag(flag).value_or(true); };
  return std::ranges::any_of(task.when, [](const data::Value& when) { return when != true; }) ||
         (task.loop && task.loop->is_string()) || playbook::is_among("never", task.tags) ||
         std::ranges::any_of(task.keyword_values("ignore_errors"), may_hold);
}

class Surveyor {
 public:
  explicit Surveyor(const Viewpoint& viewpoint)
      : viewpoint_(viewpoint),
        library_(viewpoint.reading().library),
        former_faults_(library_.collect_faults(&survey_.faults)) {}
  Surveyor(const Surveyor&) = delete;
  Surveyor& operator=(const Surveyor&) = delete;
  ~Surveyor() { library_.collect_faults(former_faults_); }

  Survey run() {
    const playbook::Play& play = viewpoint_.play();
    survey_.handlers = play.handlers;
    survey_.roles = play.roles;
    visit(*play.tasks, false);
    // By position, since a handler's include may add more.
    for (std::size_t next = 0; next < survey_.handlers.size();) {
      const playbook::HandlerGroup group = survey_.handlers[next++];
      for (const auto& handler : group) visit(handler, false);
    }
    return std::move(survey_);
  }

 private:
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
    if (spec->is_implicit) return;
    const SurveyedTask task{.spec = spec,
                            .public_roles = public_roles_,
                            .is_conditional = is_conditional || may_be_passed_over(*spec)};
    survey_.tasks.push_back(task);
    if (!playbook::is_dynamic_include(*spec)) return;

    const data::List requests = guessed_requests(viewpoint_, task);
    const bool is_guessed = jinja::has_templates(include_request(*spec));
    if (is_guessed) survey_.guessed.emplace_back(task, requests);
    if (requests.empty()) survey_.unfollowed.push_back(task);
    for (const data::Value& request : requests) follow(task, request.as_dict(), is_guessed);
  }

  void follow(const SurveyedTask& include, const data::Dict& request, bool is_guessed) {
    // Files that each include the next twice would otherwise take exponential time.
    constexpr int most_visits = 16;
    const std::string key = identity_of(*include.spec) + data::to_repr(request);
    if (being_followed_.contains(key) || ++visits_[key] > most_visits) return;

    const bool is_conditional = include.is_conditional || is_guessed;
    const std::size_t earlier_faults = survey_.faults.size();
    const playbook::Steps steps = load(*include.spec, request);
    for (playbook::Fault& fault : std::span(survey_.faults).subspan(earlier_faults)) {
      if (is_conditional && fault.error.kind() == ErrorKind::not_found) fault.is_certain = false;
    }
    being_followed_.insert(key);
    visit(steps, is_conditional);
    being_followed_.erase(key);
  }

  playbook::Steps load(const TaskSpec& include, const data::Dict& request) {
    playbook::Builder builder(library_, viewpoint_.play());
    playbook::Steps steps;
    const data::Value place = data::Value::trusted("", include.origin);
    library_.attempt([&] { steps = builder.load_include(include, request, {}).first; }, {place},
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
  playbook::Library& library_;
  Survey survey_;
  playbook::Faults* former_faults_;
  std::shared_ptr<const playbook::RoleUses> public_roles_ = std::make_shared<playbook::RoleUses>();
  std::set<std::string> being_followed_;
  std::map<std::string, int> visits_;
};

}  // namespace

bool Survey::holds_for(const Viewpoint& viewpoint) const {
  return std::ranges::all_of(guessed, [&](const auto& include) {
    return guessed_requests(viewpoint, include.first) == include.second;
  });
}

Survey survey_play(const Viewpoint& viewpoint) {
  return Surveyor(viewpoint).run();
}

std::string identity_of(const TaskSpec& task) {
  return playbook::position_of(task.origin);
}

}  // namespace drover::play
