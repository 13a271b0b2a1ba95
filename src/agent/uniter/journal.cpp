#include "agent/uniter/journal.hpp"

namespace drover::agent {
namespace {

constexpr int journal_format = 1;

struct Snapshot {
  int format = 0;
  LocalState state;
};
DROVER_FIELDS(Snapshot, format, state)

}  // namespace

Journal::Journal(Host& host, std::string unit) : host_(host), unit_(std::move(unit)) {
  replay(host_.read_journal(unit_));
  if (state_.pending && state_.pending->running) {
    record({.kind = StepKind::fail, .output = "the hook was cut short, since its agent ended\n"});
  }
}

void Journal::replay(const std::string& text) {
  std::vector<std::string> lines = split(text, '\n');
  lines.pop_back();  // Empty, or a step that a crash cut short and so was never acted on.
  for (std::size_t index = 0; index < lines.size(); ++index) {
    try {
      if (index > 0) {
        apply_step(state_, decode<Step>(lines[index]));
        continue;
      }
      auto snapshot = decode<Snapshot>(lines[index]);
      if (snapshot.format != journal_format) {
        throw Error(ErrorKind::not_supported, "it has format {}, and this agent knows format {}",
                    snapshot.format, journal_format);
      }
      state_ = std::move(snapshot.state);
    } catch (const std::exception& error) {
      throw Error(ErrorKind::failed, "cannot read line {} of the journal of {}: {}", index + 1,
                  unit_, error.what());
    }
  }
}

void Journal::record(const Step& step) {
  constexpr std::size_t slack = std::size_t{64} * 1024;
  const bool held_secrets = state_.unsent && !state_.unsent->secrets.empty();
  apply_step(state_, step);
  if (snapshot_bytes_ == 0 || held_secrets || step_bytes_ > snapshot_bytes_ + slack)
    return compact();
  const std::string line = encode(step) + '\n';
  host_.append_to_journal(unit_, line);
  step_bytes_ += line.size();
}

void Journal::compact() {
  const std::string line = encode(Snapshot{journal_format, state_}) + '\n';
  host_.replace_journal(unit_, line);
  snapshot_bytes_ = line.size();
  step_bytes_ = 0;
}

}  // namespace drover::agent
