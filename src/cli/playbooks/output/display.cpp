#include "cli/playbooks/output/display.hpp"

#include <set>

#include "base/text.hpp"
#include "cli/playbooks/output/result_text.hpp"
#include "cli/playbooks/output/styles.hpp"
#include "data/formats.hpp"

namespace drover::cli {

struct Display::State {
  explicit State(DisplayOptions given) : options(std::move(given)), screen(options) {
    if (options.is_json()) options.shows_progress = false;
    if (options.style == DisplayOptions::Style::json_lines) {
      style = json_lines_on(screen);
    } else if (options.style == DisplayOptions::Style::json_document) {
      style = json_document_on(screen, options);
    } else if (options.style == DisplayOptions::Style::tasks) {
      style = task_lines_on(screen, options);
    } else {
      style = adhoc_lines_on(screen, options);
    }
    if (options.callbacks != nullptr) add_callbacks(*options.callbacks);
    if (options.groups_failures && options.style == DisplayOptions::Style::tasks) {
      others.push_back(failure_summary_on(screen));
    }
  }

  void add_callbacks(const settings::Settings& settings) {
    const auto warn = [this](const std::string& text) { show_notice({.text = text}); };
    for (const std::string& name : settings.callbacks) {
      if (name == "junit") others.push_back(junit_report(settings, warn));
      if (name == "profile_roles") others.push_back(role_times_on(screen, settings));
      if (name == "profile_tasks") others.push_back(task_times_on(screen, settings));
      if (name == "timer") others.push_back(timer_on(screen));
    }
  }

  void show_pending() {
    while (const auto event = reader ? reader->try_next() : std::nullopt) show(**event);
  }

  void show(const play::Event& event) {
    if (const auto* notice = std::get_if<play::Notice>(&event)) return show_notice(*notice);
    style(event);
    for (const EventShower& other : others) other(event);
    if (const auto* play = std::get_if<play::PlayStarted>(&event)) hosts = play->hosts;
    if (const auto* started = std::get_if<play::TaskStarted>(&event)) {
      if (std::exchange(task, started->task) != started->task) hosts_done = 0;
    }
    if (std::holds_alternative<play::Recap>(event)) task = nullptr;
    const auto* ended = std::get_if<play::TaskEnded>(&event);
    if (ended == nullptr || ended->item_label) return;
    if (ended->task == task) ++hosts_done;
    if (!options.tree.empty()) write_to_tree(*ended);
  }

  void show_notice(const play::Notice& notice) {
    using Kind = play::Notice::Kind;
    if (notice.verbosity > options.verbosity) return;
    if (notice.kind == Kind::deprecation && !options.shows_deprecations) return;
    if (notice.kind != Kind::plain && !warnings.insert(notice.text).second) return;
    if (options.style == DisplayOptions::Style::json_lines) return style(notice);
    if (notice.kind == Kind::plain) return screen.aside(screen.inked(notice.text, Ink::plain));
    const char* label = notice.kind == Kind::warning ? "[WARNING]: " : "[DEPRECATION WARNING]: ";
    screen.error_line(screen.inked(label + notice.text, Ink::purple));
  }

  void write_to_tree(const play::TaskEnded& ended) const {
    fs::create_directories(options.tree);
    write_file(options.tree / join(split(ended.host, '/'), "_"),
               data::write_json(shown_part_of(ended, options.verbosity), {.sort_keys = true}));
  }

  std::string progress() const {
    return task ? fmt::format("{} of {} hosts have done: {}", hosts_done, hosts, task->name) : "";
  }

  DisplayOptions options;
  Screen screen;
  EventShower style;
  std::vector<EventShower> others;
  std::optional<play::Events::Reader> reader;
  std::set<std::string> warnings;

  std::shared_ptr<const play::TaskLabel> task;
  std::size_t hosts = 0;
  std::size_t hosts_done = 0;
};

Display::Display(DisplayOptions options) : state_(std::make_unique<State>(std::move(options))) {}

Display::~Display() = default;

Task<void> Display::follow(play::Events::Reader events) {
  // Taken now, so that what is sent before the task first runs can be caught up with.
  state_->reader.emplace(std::move(events));
  return async::task_of([this]() -> Task<void> {
    while (!state_->reader->ended()) {
      state_->show_pending();
      state_->screen.flush(state_->progress());
      co_await state_->reader->changed().wait();
    }
    catch_up();
  });
}

void Display::catch_up() {
  state_->show_pending();
  state_->screen.flush();
  state_->task = nullptr;
}

void Display::show_profile(const play::Profile& profile) {
  if (state_->options.style == DisplayOptions::Style::json_lines) {
    state_->screen.line(data::write_json(profile_fields(profile)));
  } else {
    show_profile_text(state_->screen, profile);
  }
  state_->screen.flush();
}

void Display::warn(const std::string& message) {
  state_->show_pending();
  state_->show_notice({.text = message});
  state_->screen.flush();
}

}  // namespace drover::cli
