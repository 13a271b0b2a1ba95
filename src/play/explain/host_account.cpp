#include "play/explain/host_account.hpp"

#include <algorithm>

#include "base/sorting.hpp"
#include "base/text.hpp"
#include "data/python.hpp"
#include "play/assignment/route.hpp"

namespace drover::play {
namespace {

/// Adds `ansible_host` and the like where they are not defined, as a task has them.
class WithImpliedVariables final : public jinja::Variables {
 public:
  WithImpliedVariables(const Viewpoint& viewpoint, const SurveyedTask& task)
      : viewpoint_(viewpoint), task_(task), defined_(viewpoint.variables_for(task)) {}

  std::optional<data::Value> find(std::string_view name) const override {
    if (auto value = defined_->find(name)) return value;
    return tasks::implied_connection_variable(name, viewpoint_.host(), *defined_, *task_.spec,
                                              viewpoint_.reading().options.settings);
  }
  std::vector<std::string> names() const override { return defined_->names(); }

 private:
  const Viewpoint& viewpoint_;
  const SurveyedTask& task_;
  SharedVariables defined_;
};

Definition fit_to_show(Definition definition, const data::SecretMask& secrets) {
  definition.written =
      secrets.hide_in(with_vaults_masked(definition.written, definition.origin.is_secret()));
  return definition;
}

/// Templates look for these among the variables before they find them elsewhere.
bool is_built_in_name(const std::string& name) {
  return name.starts_with("_ansible") ||
         playbook::is_among(name, {"cycler", "dict", "joiner", "lipsum", "lookup", "namespace",
                                   "now", "omit", "q", "query", "range", "undef"});
}

}  // namespace

void HostAccount::enter(const Viewpoint& viewpoint) {
  pieces_ = {.inventory = viewpoint.reading().options.inventory.named_layers_of(viewpoint.host()),
             .extra = query_.extra_layers};
}

Evaluation HostAccount::evaluate(const Viewpoint& viewpoint, const playbook::Sources& sources,
                                 const jinja::Variables& variables) {
  for (const Evaluation& earlier : evaluations_) {
    if (earlier.holds_for(variables)) return earlier;
  }
  const auto is_in_vault = [&](const std::string& name) {
    const Definitions all = definitions_of(name, sources, pieces_);
    if (!viewpoint.reading().options.settings.merge_hashes) {
      return !all.empty() && all.back().origin.is_secret();
    }
    return std::ranges::any_of(all, &data::Origin::is_secret, &Definition::origin);
  };
  return evaluations_.emplace_back(
      evaluate_masked(query_.expression, viewpoint.reading().engine, variables, is_in_vault));
}

Answer HostAccount::make_answer(const Evaluation& evaluation, const playbook::Sources& sources,
                                const data::SecretMask& secrets) const {
  Answer answer{.value = evaluation.value, .problem = evaluation.problem};
  for (const auto& [name, found] : evaluation.reads) {
    if (name == query_.variable || is_built_in_name(name)) continue;
    const Definitions all = definitions_of(name, sources, pieces_);
    if (!found) answer.uses.emplace_back(name, std::nullopt);
    if (all.empty() || all.back().level == "magic") continue;
    answer.uses.emplace_back(name, fit_to_show(all.back(), secrets));
  }
  return answer;
}

std::size_t HostAccount::answer_for(const Viewpoint& viewpoint, const SurveyedTask& task) {
  const WithImpliedVariables variables(viewpoint, task);
  const data::SecretMask& secrets = viewpoint.reading().options.loader.secrets();
  std::vector<Answer>& answers = explanation_.answers;
  std::size_t position = 0;
  viewpoint.with_sources(task, [&](const playbook::Sources& sources) {
    const Evaluation evaluation = evaluate(viewpoint, sources, variables);
    Definitions all = definitions_of(query_.variable, sources, pieces_);
    const std::string key =
        fmt::format("{} {}\n{}", all.empty() ? "" : all.back().level,
                    all.empty() ? "" : playbook::position_of(all.back().origin),
                    evaluation.value ? data::to_repr(*evaluation.value) : evaluation.problem);
    position = positions_.emplace(key, answers.size()).first->second;
    if (position == answers.size()) {
      answers.push_back(make_answer(evaluation, sources, secrets));
      if (all.empty()) {
        explanation_.nearest = closest_match(query_.variable, variables.names()).value_or("");
      } else {
        answers.back().won = fit_to_show(all.back(), secrets);
      }
    }
    if (all.empty()) return;

    all.pop_back();
    Definitions& lost = answers[position].lost;
    for (const Definition& definition : all) {
      const Definition shown = fit_to_show(definition, secrets);
      const auto is_same = [&](const Definition& known) { return known.is_same_as(shown); };
      if (std::ranges::none_of(lost, is_same)) lost.push_back(shown);
    }
  });
  return position;
}

void HostAccount::add_place(std::size_t answer, const Whereabouts& where) {
  if (places_.emplace(answer, where).second) explanation_.answers[answer].where.push_back(where);
}

bool HostAccount::has_place(std::size_t answer, const Whereabouts& where) const {
  return places_.contains({answer, where});
}

std::vector<std::string> HostAccount::variables() const {
  std::vector<std::string> names{query_.variable};
  for (const Answer& answer : explanation_.answers) {
    for (const auto& [name, won] : answer.uses) {
      if (!playbook::is_among(name, names)) names.push_back(name);
    }
  }
  return names;
}

void HostAccount::add_setter(const Setter& setter) {
  // Each play gathers the same facts.
  const std::string place = setter.how == "facts" ? "" : playbook::position_of(setter.origin);
  const std::string key = fmt::format("{} {} {} {}", setter.variable, setter.how, place,
                                      playbook::position_of(setter.definition));
  if (setter_keys_.insert(key).second) explanation_.setters.push_back(setter);
}

bool HostAccount::would_win(const Setter& setter) const {
  const auto is_beaten = [&](const std::optional<Definition>& won) {
    return !won || won->rank <= setter.rank;
  };
  return std::ranges::any_of(explanation_.answers, [&](const Answer& answer) {
    if (setter.variable == query_.variable) return is_beaten(answer.won);
    return std::ranges::any_of(answer.uses, [&](const auto& use) {
      return use.first == setter.variable && is_beaten(use.second);
    });
  });
}

Explanation HostAccount::finish(const std::string& nearest_in_tasks) {
  if (explanation_.nearest.empty()) explanation_.nearest = nearest_in_tasks;
  std::vector<Answer>& answers = explanation_.answers;
  std::erase_if(answers, [](const Answer& answer) { return answer.where.empty(); });
  for (Answer& answer : answers) {
    sort_stably(answer.lost, &Definition::rank);
    std::ranges::reverse(answer.lost);
    if (answer.won || answer.value) explanation_.nearest.clear();
  }
  const std::vector<std::string> names = variables();
  std::erase_if(explanation_.setters,
                [&](const Setter& setter) { return !playbook::is_among(setter.variable, names); });
  for (Setter& setter : explanation_.setters) setter.would_win = would_win(setter);
  if (!explanation_.setters.empty()) explanation_.nearest.clear();
  return std::move(explanation_);
}

}  // namespace drover::play
