#include "agent/hooks/hook.hpp"

#include "base/text.hpp"

namespace drover::agent {

std::string Hook::name() const {
  const std::string own = join(split(name_of(kind), '_'), "-");
  if (!storage.empty()) return split(storage, '/').front() + "-" + own;
  return relation ? relation->endpoint + "-" + own : own;
}

std::string Hook::subject() const {
  if (secret) return secret->id;
  if (kind == HookKind::relation_changed && remote_unit.empty())
    return relation.value().remote_application;
  return storage.empty() ? remote_unit : storage;
}

bool Hook::reaches_charm() const {
  return kind != HookKind::relation_broken || !relation.value().is_peer;
}

}  // namespace drover::agent
