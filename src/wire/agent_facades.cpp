#include "wire/agent_facades.hpp"

namespace drover::wire::uniter {

void check_size(const Commit& changes) {
  constexpr std::size_t most_kilobytes = 1024;
  constexpr std::size_t most_relations = 100;
  if (changes.bags.size() > most_relations) {
    throw Error(ErrorKind::limit, "one hook may write to at most {} relations", most_relations);
  }
  if (encode(changes.bags).size() + encode(changes.openings).size() > most_kilobytes * 1024) {
    throw Error(ErrorKind::limit,
                "the relation settings and ports that one hook writes may be at most {} KB",
                most_kilobytes)
        .with_hint("publish where the data can be fetched, not the data");
  }
}

}  // namespace drover::wire::uniter
