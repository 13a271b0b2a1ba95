#include "wire/agent_facades.hpp"

#include "base/text.hpp"

namespace drover::wire {

std::string last_lines(const std::string& output, std::size_t most_bytes) {
  if (output.size() <= most_bytes) return output;
  const std::size_t cut = output.size() - most_bytes;
  const std::size_t line_end = output.find('\n', cut);
  return valid_utf8(output.substr(line_end < output.size() - 1 ? line_end + 1 : cut));
}

void uniter::check_size(const Commit& writes) {
  constexpr std::size_t most_kilobytes = 1024;
  constexpr std::size_t most_records = 100;
  std::size_t records = writes.bags.size() + writes.application_bags.size();
  for (const auto& [id, change] : writes.secrets) records += 3 + change.removed_revisions.size();
  for (const auto& [name, count] : writes.new_storage) {
    records += 1 + static_cast<std::size_t>(std::max(count, 0));
  }
  if (records > most_records) {
    throw Error(ErrorKind::limit,
                "one hook may write to at most {} relations, or a third as many secrets",
                most_records);
  }
  // A secret grows by a third when it is sealed.
  if (encode(writes).size() + (encode(writes.secrets).size() / 3) > most_kilobytes * 1024) {
    throw Error(
        ErrorKind::limit,
        "the relation settings, state and secrets that one hook writes may be at most {} KB",
        most_kilobytes)
        .with_hint("publish where the data can be fetched, not the data");
  }
}

}  // namespace drover::wire
