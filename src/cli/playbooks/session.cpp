#include "cli/playbooks/session.hpp"

#include <sys/ioctl.h>

#include "async/descriptors.hpp"
#include "cli/playbooks/argparse.hpp"
#include "cli/playbooks/asking.hpp"
#include "cli/playbooks/commands.hpp"
#include "cli/playbooks/flags.hpp"
#include "cli/playbooks/winrm_link.hpp"
#include "playbook/library.hpp"

namespace drover::cli {
namespace {

constexpr std::size_t queued_events = 1024;

std::size_t banner_width(int output) {
  constexpr std::size_t narrowest = 80;
  winsize size{};
  return ioctl(output, TIOCGWINSZ, &size) == 0 ? std::max<std::size_t>(size.ws_col, narrowest)
                                               : narrowest;
}

DisplayOptions display_options(const Invocation& call, const settings::Settings& settings,
                               DisplayOptions::Style style) {
  const bool is_json = call.arguments.text("format") == "json";
  const bool is_terminal = call.console.output_is_terminal();
  const std::string& callback = settings.stdout_callback;
  return {.style = is_json ? DisplayOptions::Style::json_lines : style,
          .verbosity = settings.verbosity,
          .has_colour =
              !is_json && (settings.forces_colour || (is_terminal && !settings.forbids_colour)),
          .shows_progress = !is_json && is_terminal && call.console.error_is_terminal(),
          .width = banner_width(call.console.files().output),
          .results_as_yaml =
              settings.result_format == "yaml" || callback == "yaml" || callback == "debug",
          .shows_skipped = settings.shows_skipped,
          .shows_ok = settings.shows_ok,
          .shows_custom_stats = settings.shows_custom_stats,
          .shows_deprecations = settings.shows_deprecations,
          .failures_to_stderr = settings.failures_to_stderr,
          .marks_check_mode = settings.marks_check_mode,
          // Scripts that were written for Ansible may take the recap to be the end.
          .groups_failures = is_terminal || !call.arguments.has(ansible_name_key),
          .diff_context = settings.diff_context,
          .json_indent = settings.json_indent,
          .tree = call.arguments.text("tree").value_or(""),
          .log = settings.log_path,
          .callbacks = &settings};
}

Task<void> collect_failed_hosts(play::Events::Reader events, std::vector<std::string>& failed) {
  for (;;) {
    const auto event = co_await events.next();
    if (!event) co_return;
    const auto* recap = std::get_if<play::Recap>(event->get());
    if (recap == nullptr) continue;
    failed.clear();
    for (const auto& [host, tally] : recap->hosts) {
      if (tally.failed + tally.unreachable > 0) failed.push_back(host);
    }
  }
}

}  // namespace

PlaybookSession::PlaybookSession(Invocation& call, settings::Settings settings,
                                 DisplayOptions::Style style)
    : call_(call),
      profiler_(call.arguments.has("profile") ? std::make_unique<play::Profiler>() : nullptr),
      settings_(std::move(settings)),
      display_(display_options(call, settings_, style)),
      warn_([this](const std::string& message) { display_.warn(message); }),
      loader_(gather_vault(vault_sources_of(call.arguments, settings_), warn_), warn_),
      extra_(extra_variables(call.arguments, loader_, settings_.merge_hashes)),
      bridge_(settings_, loader_, warn_,
              [this](play::Elapsed length) {
                if (profiler_) profiler_->add_plugin_time(length);
              }),
      inventory_plugins_(bridge_, settings_),
      models_(call, loader_),
      inventory_(settings_.inventory, settings_, loader_, warn_, with_plugins_beside_playbooks(),
                 std::bind_front(&ModelSources::read, &models_)),
      events_(queued_events, async::WhenFull::wait) {
  if (const auto limit = call.arguments.text("limit")) inventory_.set_limit(*limit);
}

/// An inventory plugin may lie beside a playbook, which is loaded only after the inventory.
inventory::Plugins* PlaybookSession::with_plugins_beside_playbooks() {
  for (const fs::path operand : call_.arguments.operands) {
    std::error_code missing;
    if (fs::is_regular_file(operand, missing))
      bridge_.add_playbook_folder(playbook::tidy_path(operand).parent_path());
  }
  if (!settings_.playbook_dir.empty())
    bridge_.add_playbook_folder(playbook::tidy_path(settings_.playbook_dir));
  return &inventory_plugins_;
}

std::vector<std::string> PlaybookSession::targets(const std::string& pattern) {
  const bool is_empty = inventory_.hosts_matching("all", false).empty();
  if (is_empty && settings_.warns_of_only_localhost && pattern != "localhost") {
    warn_(
        "provided hosts list is empty, only localhost is available. Note that the implicit "
        "localhost does not match 'all'");
  }
  std::vector<std::string> hosts = inventory_.hosts_matching(pattern);
  if (hosts.empty() && !is_empty && call_.arguments.has("limit")) {
    throw Error(ErrorKind::not_found, "the pattern and --limit leave no hosts to target");
  }
  return hosts;
}

Task<std::optional<std::string>> PlaybookSession::ask(play::Question question) {
  if (!call_.console.input_is_terminal() && !call_.arguments.has("step")) co_return std::nullopt;
  const auto turn = co_await keyboard_.acquire();
  display_.catch_up();
  co_return co_await ask_user(call_.console, std::move(question));
}

Task<void> PlaybookSession::pause(Duration length) {
  async::Clock& clock = call_.clock;
  if (!is_in_foreground(call_.console)) co_return co_await clock.sleep(length);
  const Timestamp start = clock.now();
  const auto turn = co_await async::within(clock, length, keyboard_.acquire());
  if (!turn) co_return;
  display_.catch_up();
  const Duration waited(clock.now() - start);
  co_await pause_for_user(call_.console, clock, length - std::clamp(waited, 0ms, length));
}

play::RunOptions PlaybookSession::run_options() {
  const Arguments& arguments = call_.arguments;
  return {.settings = settings_,
          .loader = loader_,
          .inventory = inventory_,
          .bridge = bridge_,
          .clock = call_.clock,
          .events = events_,
          .warn = warn_,
          .ask_user = [this](play::Question question) { return ask(std::move(question)); },
          .pause = [this](Duration length) { return pause(length); },
          .extra_variables = extra_,
          .limit = arguments.text("limit"),
          .check_mode = arguments.has("check"),
          .step = arguments.has("step"),
          .start_at_task = arguments.text("start-at-task"),
          .is_live = arguments.has("live"),
          .profiler = profiler_.get(),
          .reach = {.winrm = link_over_winrm,
                    .door_of = std::bind_front(&ModelSources::door_of, &models_)}};
}

Task<std::vector<std::string>> PlaybookSession::follow(Task<int> run) {
  gather_passwords(settings_);
  std::optional<Outcome<int>> outcome;
  const auto run_to_its_end = [&]() -> Task<void> {
    outcome = co_await async::attempt(std::move(run));
  };
  const auto run_until_interrupted = [&]() -> Task<void> {
    co_await async::race(async::interruption(), run_to_its_end());
    display_.catch_up();
    events_.shutdown();
  };
  std::vector<std::string> failed;
  std::vector<Task<void>> tasks;
  tasks.push_back(display_.follow(events_.join()));
  if (settings_.writes_retry_files) tasks.push_back(collect_failed_hosts(events_.join(), failed));
  tasks.push_back(run_until_interrupted());
  co_await async::run_all(std::move(tasks));
  display_.catch_up();
  co_await models_.take_leave();
  if (profiler_) display_.show_profile(profiler_->profile());

  if (!outcome) outcome = Error(ErrorKind::interrupted, "User interrupted execution");
  call_.exit_status = outcome->ok() ? outcome->value() : exit_status_of(outcome->error());
  if (!outcome->ok()) call_.fail(outcome->error());
  co_return failed;
}

DisplayOptions::Style style_of_callback(const settings::Settings& settings) {
  if (settings.stdout_callback == "minimal") return DisplayOptions::Style::minimal;
  if (settings.stdout_callback == "oneline") return DisplayOptions::Style::one_line;
  if (settings.stdout_callback == "json") return DisplayOptions::Style::json_document;
  return DisplayOptions::Style::tasks;
}

int exit_status_of(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::interrupted:
      return exit_interrupted;
    case ErrorKind::invalid:
    case ErrorKind::not_supported:
    case ErrorKind::limit:
      return exit_bad_playbook;
    default:
      return exit_failed;
  }
}

}  // namespace drover::cli
