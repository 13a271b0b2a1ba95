#include "play/survey/viewpoint.hpp"

#include <algorithm>

#include "data/python.hpp"
#include "play/tasks/variables.hpp"

namespace drover::play {
namespace {

/// A guess is no run, so what it would warn of is not shown.
class MutedWarnings {
 public:
  explicit MutedWarnings(jinja::Engine& engine)
      : engine_(engine), warn_(std::exchange(engine.options().warn, [](const std::string&) {})) {}
  MutedWarnings(const MutedWarnings&) = delete;
  MutedWarnings& operator=(const MutedWarnings&) = delete;
  ~MutedWarnings() { engine_.options().warn = std::move(warn_); }

 private:
  jinja::Engine& engine_;
  data::Warn warn_;
};

/// Stops an evaluation that asks for the task's item.
class BeforeTheLoop final : public jinja::Variables {
 public:
  /// It is no `std::exception`, so that no template can swallow it.
  struct NeedsItem {};

  BeforeTheLoop(const jinja::Variables& inner, const playbook::TaskSpec& task)
      : inner_(inner), item_(task.loop ? loop_variable_of(task) : "") {}

  std::optional<data::Value> find(std::string_view name) const override {
    if (!item_.empty() && name == item_) throw NeedsItem();
    return inner_.find(name);
  }
  std::vector<std::string> names() const override { return inner_.names(); }

 private:
  const jinja::Variables& inner_;
  std::string item_;
};

/// The variables of each item. One set with none, if the task has no loop or its items are unknown.
std::vector<data::Dict> foreseen_items(const playbook::TaskSpec& task,
                                       const jinja::Templar& templar) {
  if (!task.loop) return {data::Dict()};
  try {
    const data::Value items = task.loop_lookup.empty()
                                  ? templar.evaluate(*task.loop)
                                  : templar.query(task.loop_lookup, *task.loop, task.action);
    std::vector<data::Dict> all;
    for (const data::Value& item : items.as_list()) all.push_back({{loop_variable_of(task), item}});
    if (!all.empty()) return all;
  } catch (const Error&) {
    return {data::Dict()};
  }
  return {data::Dict()};
}

bool is_known_to_run(const playbook::TaskSpec& task, const jinja::Templar& templar) {
  try {
    return std::ranges::all_of(task.when,
                               [&](const data::Value& when) { return templar.holds(when); });
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string loop_variable_of(const playbook::TaskSpec& task) {
  const data::Value name = task.loop_control.get("loop_var");
  return name.is_string() ? name.as_string() : "item";
}

data::Value magic_at_start(const playbook::Play& play, const Plan& plan) {
  data::Dict magic = magic_of_roles(play.roles);
  const data::Value hosts = as_list_value(plan.hosts);
  const data::Value batch = plan.batches.empty() ? hosts : as_list_value(plan.batches.front());
  magic.update({{"ansible_play_name", plan.name},
                {"ansible_play_hosts_all", hosts},
                {"ansible_play_hosts", hosts},
                {"ansible_play_batch", batch},
                {"play_hosts", batch}});
  return magic;
}

Viewpoint::Viewpoint(Reading& reading, const playbook::Play& play, data::Value play_magic,
                     std::string host)
    : reading_(reading),
      play_(play),
      host_(std::move(host)),
      play_magic_(std::move(play_magic)),
      play_files_(1, default_answers(play)) {
  auto spec = std::make_shared<playbook::TaskSpec>();
  spec->scope = play.scope;
  spec->origin = play.source.origin();
  whole_play_.spec = std::move(spec);

  reading.use_variables_beside(play.folder);
  reading.variables.set_playbook_folder(play.folder);
  reading.library.attempt([&] {
    with_sources(whole_play_, [&](const playbook::Sources& sources) {
      play_files_ = reading.library.read_vars_files(sources, false, false);
    });
  });
}

playbook::Sources Viewpoint::sources_for(const SurveyedTask& task) const {
  return {.play = &play_,
          .scope = task.spec->scope.get(),
          .role = task.spec->role.get(),
          .public_roles = *task.public_roles,
          .play_files = play_files_};
}

SharedVariables Viewpoint::variables_for(const SurveyedTask& task) const {
  return reading_.variables.complete(sources_for(task), &host_, play_magic_);
}

void Viewpoint::with_sources(const SurveyedTask& task,
                             const std::function<void(const playbook::Sources&)>& use) const {
  reading_.variables.with_sources(sources_for(task), &host_, play_magic_, use);
}

std::vector<Viewpoint::Guess> Viewpoint::guess(const SurveyedTask& task,
                                               const data::Value& written) const {
  if (!jinja::has_templates(written)) return {{.value = written, .items = {data::Dict()}}};
  const MutedWarnings muted(reading_.engine);
  const SharedVariables of_host = variables_for(task);
  std::vector<Guess> guesses;
  std::map<std::string, std::size_t> positions;
  const auto add = [&](const data::Dict& item, const jinja::Variables& variables) {
    data::Value value = jinja::Templar(reading_.engine, variables).evaluate(written);
    if (jinja::is_omit(value)) return;
    const auto [known, is_new] = positions.emplace(data::to_repr(value), guesses.size());
    if (is_new) guesses.push_back({.value = std::move(value)});
    guesses[known->second].items.push_back(item);
  };
  try {
    // A loop may cost far more than the value, so it is evaluated only if the value needs it.
    try {
      add({}, BeforeTheLoop(*of_host, *task.spec));
    } catch (const BeforeTheLoop::NeedsItem&) {
      for (const data::Dict& item : foreseen_items(*task.spec, {reading_.engine, *of_host})) {
        add(item, tasks::ItemVariables(*of_host, item, {}));
      }
    }
  } catch (const Error&) {
    return {};
  }
  return guesses;
}

bool Viewpoint::is_wanted(const SurveyedTask& task, const Guess& guess) const {
  const MutedWarnings muted(reading_.engine);
  const SharedVariables of_host = variables_for(task);
  return std::ranges::any_of(guess.items, [&](const data::Dict& item) {
    return is_known_to_run(*task.spec, {reading_.engine, tasks::ItemVariables(*of_host, item, {})});
  });
}

}  // namespace drover::play
