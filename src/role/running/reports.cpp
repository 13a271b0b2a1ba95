#include "role/running/reports.hpp"

#include <unistd.h>

#include <algorithm>

#include "role/running/tools.hpp"
#include "wire/roles.hpp"

namespace drover::role {
namespace {

void print_tasks(const Transcript& transcript, wire::TaskEnding ending, std::string_view word) {
  for (const wire::TaskRun& task : transcript.tasks) {
    if (task.ending != ending) continue;
    write_all(STDOUT_FILENO, fmt::format("{}: {} ({})\n", word, task.name, task.place));
  }
}

}  // namespace

void Reporter::add(const Transcript& transcript) {
  const std::set<std::string> warnings(transcript.warnings.begin(), transcript.warnings.end());
  for (const std::string& warning : warnings)
    write_all(STDOUT_FILENO, "warning: " + warning + "\n");
  print_tasks(transcript, wire::TaskEnding::changed, "changed");
  const auto changed =
      std::ranges::count(transcript.tasks, wire::TaskEnding::changed, &wire::TaskRun::ending);
  write_all(STDOUT_FILENO, fmt::format("ran {} tasks, and {} changed something\n",
                                       transcript.tasks.size(), changed));
  tasks_.insert(tasks_.end(), transcript.tasks.begin(), transcript.tasks.end());
}

void Reporter::add_look(const Transcript& transcript) {
  print_tasks(transcript, wire::TaskEnding::changed, "would change");
  print_tasks(transcript, wire::TaskEnding::ignored, "cannot be checked");
  // A look at a sound machine comes every few minutes, and must not crowd the history.
  std::ranges::copy_if(transcript.tasks, std::back_inserter(tasks_), [](const wire::TaskRun& task) {
    return task.ending != wire::TaskEnding::ok;
  });
}

void Reporter::send() const {
  if (!tasks_.empty())
    agent::call_agent({.tool = "task-report", .operands = {encode(fit_for_history(tasks_))}});
}

void report_mishap(const Mishap& mishap) {
  // Indented, so that nothing that a task printed can pass for the last line.
  std::string text;
  for (const std::string& line : split(trim(mishap.details), '\n')) {
    if (!line.empty()) text += "  " + line + "\n";
  }
  write_all(STDERR_FILENO, fmt::format("{}{}{}: {}\n", text, wire::uniter::failure_prefix,
                                       mishap.place, mishap.reason));
}

std::string some_of(const std::vector<Alteration>& alterations) {
  constexpr std::size_t most_named = 3;
  std::set<std::string> seen;
  std::vector<std::string> named;
  for (const Alteration& alteration : alterations) {
    if (seen.insert(alteration.subject).second && named.size() < most_named)
      named.push_back(alteration.subject);
  }
  const std::size_t rest = seen.size() - named.size();
  return join(named, ", ") + (rest > 0 ? fmt::format(" and {} more", rest) : "");
}

}  // namespace drover::role
