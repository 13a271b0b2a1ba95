#include "wire/allowances.hpp"

namespace drover::wire {

void uniter::check_openings(const Openings& openings, const Openings& before) {
  constexpr std::size_t most_kilobytes = 64;
  const std::size_t bytes = encode(openings).size();
  if (bytes <= most_kilobytes * 1024 || bytes <= encode(before).size()) return;
  throw Error(
      ErrorKind::limit,
      "the list of a unit's open ports may take at most {} KB, which is about 1,000 of them",
      most_kilobytes)
      .with_hint("open a range, such as 8000-8999");
}

}  // namespace drover::wire
