#include <set>

#include "base/text.hpp"
#include "cli/playbooks/commands.hpp"
#include "cli/playbooks/explain.hpp"
#include "cli/playbooks/flags.hpp"
#include "cli/playbooks/session.hpp"
#include "data/python.hpp"
#include "settings/callbacks.hpp"

namespace drover::cli {
namespace {

void list_play(const Invocation& call, std::size_t number, const play::PlayOutline& play) {
  const Console& console = call.console;
  const std::set<std::string> play_tags(play.tags.begin(), play.tags.end());
  console.say("\n  play #{} ({}): {}\tTAGS: [{}]", number, join(play.patterns, ","), play.name,
              join(play_tags, ","));
  if (call.arguments.has("list-hosts")) {
    console.say("    pattern: {}",
                data::to_repr(data::List(play.patterns.begin(), play.patterns.end())));
    console.say("    hosts ({}):", play.hosts.size());
    for (const std::string& host : play.hosts) console.say("      {}", host);
  }
  if (call.arguments.has("list-tasks")) console.say("    tasks:");
  std::set<std::string> every_tag;
  for (const play::PlayOutline::Step& task : play.tasks) {
    std::set<std::string> tags = play_tags;
    tags.insert(task.tags.begin(), task.tags.end());
    every_tag.insert(tags.begin(), tags.end());
    if (call.arguments.has("list-tasks"))
      console.say("      {}\tTAGS: [{}]", task.name, join(tags, ", "));
  }
  if (call.arguments.has("list-tags")) console.say("      TASK TAGS: [{}]", join(every_tag, ", "));
}

bool lists_plays(const Arguments& arguments) {
  return arguments.has("list-hosts") || arguments.has("list-tasks") || arguments.has("list-tags");
}

void outline_playbooks(Invocation& call, PlaybookSession& session) {
  try {
    for (const std::string& playbook : call.arguments.operands) {
      const std::vector<play::PlayOutline> plays =
          play::outline_playbook(session.run_options(), playbook);
      call.console.say("\nplaybook: {}", playbook);
      if (!lists_plays(call.arguments)) continue;
      for (std::size_t at = 0; at < plays.size(); ++at) list_play(call, at + 1, plays[at]);
    }
  } catch (const Error& error) {
    call.exit_status = exit_status_of(error);
    throw;
  }
}

void write_retry_file(const Invocation& call, const fs::path& folder,
                      const std::vector<std::string>& hosts) {
  fs::path file = fs::absolute(call.arguments.operands.back()).replace_extension(".retry");
  if (!folder.empty()) file = folder / file.filename();
  fs::create_directories(file.parent_path());
  write_file(file, join(hosts, "\n") + "\n");
  call.console.remark("\tto retry, use: --limit @{}", file.string());
}

void warn_of_callback_plugins(const PlaybookSession& session,
                              const std::vector<fs::path>& playbooks) {
  std::vector<fs::path> folders = session.settings().callback_folders;
  for (const fs::path& playbook : playbooks) {
    folders.push_back(fs::absolute(playbook).lexically_normal().parent_path() / "callback_plugins");
  }
  for (const fs::path& folder : folders) settings::warn_of_callback_files(folder, session.warn());
}

Task<void> run_play(Invocation& call) {
  settings::Settings settings = settings_of(call);
  // The list is there to choose from, so it has the tags of tasks that run only when chosen.
  if (call.arguments.has("list-tags") && settings.run_tags.empty() && settings.skip_tags.empty()) {
    settings.run_tags = {"all", "never"};
  }
  const std::vector<fs::path> playbooks(call.arguments.operands.begin(),
                                        call.arguments.operands.end());
  for (const fs::path& playbook : playbooks) {
    if (!fs::exists(playbook) || fs::is_directory(playbook)) {
      throw Error(ErrorKind::not_found, "the playbook: {} could not be found", playbook.string());
    }
  }
  if (call.arguments.has("explain")) co_return explain_playbooks(call, settings);
  PlaybookSession session(call, settings, style_of_callback(settings));
  session.targets("all");
  if (call.arguments.has("syntax-check") || lists_plays(call.arguments)) {
    outline_playbooks(call, session);
    co_return;
  }
  warn_of_callback_plugins(session, playbooks);
  const std::vector<std::string> failed =
      co_await session.follow(play::run_playbooks(session.run_options(), playbooks));
  if (!failed.empty()) write_retry_file(call, settings.retry_files_folder, failed);
}

}  // namespace

CommandSpec play_command() {
  return {
      .name = "play",
      .operands = {"PLAYBOOK...", 1, any_number},
      .summary = "Run Ansible playbooks, as ansible-playbook does",
      .details =
          "The exit status is 0 on success, 2 if a task failed, 4 if a host was unreachable or "
          "the playbook is faulty, 5 for a bad setting, 99 after Ctrl-C, and otherwise 1.",
      .examples = {"drover play -i hosts site.yml",
                   "drover play -i hosts site.yml --limit web --check --diff"},
      .flags = with_run_flags(
          {tags_flag(),
           skip_tags_flag(),
           {.names = "--start-at-task", .value = "NAME", .help = "pass over the tasks before this"},
           {.names = "--step", .help = "ask before each task"},
           {.names = "--force-handlers", .help = "run handlers on failed hosts too"},
           {.names = "--explain",
            .value = "VARIABLE",
            .help = "only show where its value comes from"},
           {.names = "--syntax-check", .help = "only load the playbooks"},
           {.names = "--list-tasks", .help = "only list the tasks"},
           {.names = "--list-tags", .help = "only list the tags"}}),
      .run = run_play};
}

}  // namespace drover::cli
