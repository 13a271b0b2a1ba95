#include "play/strategy/standing.hpp"

namespace drover::play {
namespace {

/// Numbers add up, texts and lists are joined, and dicts merge. Between other types the old stays.
data::Value aggregated(const data::Value& old, const data::Value& more) {
  if (old.type() != more.type()) return old;
  if (old.is_int()) {
    std::int64_t sum = 0;
    return __builtin_add_overflow(old.as_int(), more.as_int(), &sum) ? old : sum;
  }
  if (old.is_real()) return old.as_real() + more.as_real();
  if (old.is_string()) return old.as_string() + more.as_string();
  if (old.is_dict()) return data::combine_variables(old.as_dict(), more.as_dict(), true);
  if (!old.is_list()) return more;
  data::List all = old.as_list();
  all.insert(all.end(), more.as_list().begin(), more.as_list().end());
  return all;
}

}  // namespace

void Standing::add_custom(const std::string& host, const CustomStats& stats) {
  const std::string owner = stats.per_host ? host : "_run";
  const data::Value* known = recap.custom.find(owner);
  data::Dict all = known != nullptr ? known->as_dict() : data::Dict{};
  for (const auto& [name, value] : stats.data) {
    const data::Value* old = stats.aggregate ? all.find_key(name) : nullptr;
    all.set(name, old != nullptr ? aggregated(*old, value) : value);
  }
  recap.custom.set(owner, std::move(all));
}

int Standing::exit_status() const {
  if (!unreachable.empty()) return 4;
  return failed.empty() ? 0 : 2;
}

}  // namespace drover::play
