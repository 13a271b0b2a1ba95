#include "agent/hooks/hook.hpp"

#include "base/text.hpp"

namespace drover::agent {

std::string Hook::name() const {
  const std::string own = join(split(name_of(kind), '_'), "-");
  return relation ? relation->endpoint + "-" + own : own;
}

bool Hook::reaches_charm() const {
  return kind != HookKind::relation_broken || !relation.value().is_peer;
}

}  // namespace drover::agent
