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
  constexpr std::size_t most_relations = 100;
  if (writes.bags.size() > most_relations) {
    throw Error(ErrorKind::limit, "one hook may write to at most {} relations", most_relations);
  }
  if (encode(writes.bags).size() + encode(writes.openings).size() > most_kilobytes * 1024) {
    throw Error(ErrorKind::limit,
                "the relation settings and ports that one hook writes may be at most {} KB",
                most_kilobytes)
        .with_hint("publish where the data can be fetched, not the data");
  }
}

}  // namespace drover::wire
