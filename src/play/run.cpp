#include "play/run.hpp"

#include <span>

#include "data/python.hpp"
#include "play/actions/action.hpp"
#include "play/bridge/bridge.hpp"
#include "play/reading.hpp"
#include "play/strategy/batch.hpp"
#include "play/strategy/refusals.hpp"
#include "play/variables/prompts.hpp"
#include "playbook/playbook.hpp"
#include "playbook/selection.hpp"

namespace drover::play {
namespace {

class PlaybookRun {
 public:
  explicit PlaybookRun(const RunOptions& options)
      : options_(with_masked_warnings(options)),
        reading_(options_),
        connections_(options.clock, options_.reach),
        context_{.options = options_, .engine = reading_.engine, .connections = connections_},
        stage_{.context = context_, .library = reading_.library, .variables = reading_.variables},
        start_at_(options.start_at_task) {}

  Task<int> with_connections(Task<void> body) {
    if (options_.settings.verbosity >= 3) {
      connections_.show_commands([this](std::string line) {
        return options_.send(Notice{.kind = Notice::Kind::plain, .text = std::move(line)});
      });
    }
    try {
      co_await connections_.run(std::move(body));
    } catch (const Error& error) {
      throw options_.loader.secrets().hide_in(error);
    }
    reading_.variables.save_facts();
    co_return stage_.standing.exit_status();
  }

  Task<void> run_files(std::vector<fs::path> files) {
    for (const fs::path& file : files) {
      const std::vector<playbook::Play> plays = playbook::load_playbook(reading_.library, file);
      refuse_early(plays);
      if (&file == &files.front()) look_at_later_files(std::span(files).subspan(1));
      co_await options_.send(
          Notice{.kind = Notice::Kind::plain,
                 .text = fmt::format("{} plays in {}", plays.size(), file.string()),
                 .verbosity = 2});
      for (const playbook::Play& play : plays) {
        reading_.use_variables_beside(play.folder);
        if (!co_await run_play(play)) break;
      }
      stage_.standing.recap.playbook = file;
      co_await options_.send(stage_.standing.recap);
      if (stage_.standing.exit_status() != 0) break;
    }
    if (start_at_) options_.warn(fmt::format("No matching task \"{}\" found", *start_at_));
  }

  Task<void> run_written(data::Value written) {
    const fs::path& folder = options_.settings.playbook_dir;
    const playbook::Play play = playbook::load_play(reading_.library, written, folder);
    reading_.use_variables_beside(folder.empty() ? fs::current_path() : play.folder);
    co_await run_play(play);
    co_await options_.send(stage_.standing.recap);
  }

 private:
  void refuse_early(const std::vector<playbook::Play>& plays) {
    for (const playbook::Play& play : plays) {
      reading_.use_variables_beside(play.folder);
      refuse_python_machinery(options_, play);
    }
  }

  /// They are loaded again in their turn, since an earlier playbook may write what they need.
  void look_at_later_files(std::span<const fs::path> files) {
    for (const fs::path& file : files) {
      Reading ahead(options_);
      std::vector<playbook::Play> plays;
      try {
        plays = playbook::load_playbook(ahead.library, file);
      } catch (const Error&) {
        continue;
      }
      refuse_early(plays);
    }
  }

  /// Python takes a while to load Ansible, and can do so beside the play's first tasks.
  void start_python_if_certain(const playbook::Play& play) {
    const settings::Settings& settings = options_.settings;
    playbook::for_each_task(*play.tasks, [&](const playbook::TaskSpec& task) {
      if (task.action == "meta" || actions::find_native_action(task.action) != nullptr) return;
      playbook::Names tags;
      playbook::add_tags(task.keyword_values("tags"), tags);
      if (!playbook::is_selected(tags, settings.run_tags, settings.skip_tags)) return;
      if (task.keyword_values("when").empty()) options_.bridge.start_early();
    });
  }

  /// Tells whether the playbook goes on.
  Task<bool> run_play(const playbook::Play& play) {
    Script script{.play = play, .plan = {}, .tasks = play.tasks, .answers = {}};
    if (!play.prompts.empty()) {
      const SharedVariables known = reading_.variables_before(play, {});
      const jinja::Templar templar(reading_.engine, *known);
      script.answers.emplace_back(co_await answer_prompts(options_, templar, play.prompts));
    }
    script.plan = reading_.plan_for(play, script.answers);
    PlayStarted started{.name = script.plan.name,
                        .check_mode = options_.check_mode,
                        .is_lockstep = script.plan.strategy == Strategy::linear,
                        .origin = play.source.origin()};
    if (!script.plan.batches.empty()) start_python_if_certain(play);
    if (script.plan.batches.empty()) co_await options_.send(started);
    if (start_at_ && !script.plan.batches.empty()) {
      script.tasks = playbook::starting_at(*play.tasks, *start_at_);
      if (script.tasks) start_at_.reset();
    }

    for (const HostNames& hosts : script.plan.batches) {
      started.hosts = hosts.size();
      co_await options_.send(started);
      if (!script.tasks) break;
      Batch batch(stage_, script, hosts);
      const Batch::Sequel sequel = co_await batch.run();
      if (sequel != Batch::Sequel::next_batch) co_return sequel == Batch::Sequel::next_play;
    }
    co_return true;
  }

  const RunOptions options_;
  Reading reading_;
  Connections connections_;
  RunContext context_;
  Stage stage_;
  std::optional<std::string> start_at_;  ///< Until it is found.
};

}  // namespace

Task<int> run_playbooks(RunOptions options, std::vector<fs::path> playbooks) {
  PlaybookRun run(options);
  co_return co_await run.with_connections(run.run_files(std::move(playbooks)));
}

Task<int> run_one_play(RunOptions options, data::Value play) {
  PlaybookRun run(options);
  co_return co_await run.with_connections(run.run_written(std::move(play)));
}

std::vector<PlayOutline> outline_playbook(const RunOptions& options, const fs::path& playbook) {
  Reading reading(options);
  std::vector<PlayOutline> outlines;
  for (const playbook::Play& play : playbook::load_playbook(reading.library, playbook)) {
    reading.use_variables_beside(play.folder);
    const Plan plan = reading.plan_for(play, {default_answers(play)});
    PlayOutline& outline = outlines.emplace_back();
    outline.name = plan.name;
    outline.patterns = plan.patterns;
    outline.tags = play.tags;
    outline.hosts = plan.hosts;
    playbook::for_each_task(*play.tasks, [&](const playbook::TaskSpec& task) {
      if (task.is_implicit) return;
      const bool has_name = data::is_truthy(task.name);
      outline.tasks.push_back(
          {.name = has_name ? playbook::with_role_name(task, task.title()) : task.title(),
           .tags = task.tags});
    });
  }
  return outlines;
}

}  // namespace drover::play
