// After the recap: the failures of a run across several hosts, grouped by cause.

#include <span>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/playbooks/output/failure_causes.hpp"
#include "cli/playbooks/output/styles.hpp"

namespace drover::cli {
namespace {

std::string hosts_in_brief(const std::vector<std::string>& hosts) {
  constexpr std::size_t most = 6;
  if (hosts.size() <= most) return join(hosts, ", ");
  return fmt::format("{} and {} more", join(std::span(hosts).first(most - 1), ", "),
                     hosts.size() - (most - 1));
}

/// The whole of it is in the task's own lines, above.
std::string message_in_brief(const std::string& message) {
  constexpr std::size_t longest = 300;
  const std::string line = printable_line(message);
  return line.size() <= longest ? line : line.substr(0, longest) + "...";
}

void show_failure_cause(Screen& screen, const FailureCause& cause) {
  const auto detail = [&](const std::string& label, const std::string& text) {
    screen.line(screen.inked(fmt::format("  {}: {}", label, text), Ink::plain));
  };
  screen.line(screen.inked(fmt::format("{} {} at [{}]", counted(cause.hosts.size(), "host"),
                                       cause.is_unreachable ? "unreachable" : "failed",
                                       printable_line(trim(cause.task->name))),
                           Ink::red));
  detail(cause.message_varies ? "cause, as on " + cause.hosts.front() : "cause",
         message_in_brief(cause.message));
  detail("hosts", hosts_in_brief(cause.hosts));
  if (cause.task->origin) detail("task", play::path_of(cause.task->origin));
  screen.line("");
}

void show_failure_causes(Screen& screen, const std::vector<FailureCause>& causes) {
  constexpr std::size_t most = 10;
  if (causes.empty()) return;
  screen.banner("FAILURES BY CAUSE");
  for (const FailureCause& cause : std::span(causes).first(std::min(causes.size(), most))) {
    show_failure_cause(screen, cause);
  }
  if (causes.size() <= most) return;
  screen.line(fmt::format("and {}; --format json lists them all",
                          counted(causes.size() - most, "more cause")));
}

}  // namespace

EventShower failure_summary_on(Screen& screen) {
  return [&screen, causes = FailureCauses()](const play::Event& event) mutable {
    if (const auto* ended = std::get_if<play::TaskEnded>(&event)) causes.note(*ended);
    const auto* recap = std::get_if<play::Recap>(&event);
    if (recap != nullptr && recap->hosts.size() > 1) show_failure_causes(screen, causes.of(*recap));
  };
}

}  // namespace drover::cli
