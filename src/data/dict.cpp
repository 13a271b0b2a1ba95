#include <bit>

#include "data/value.hpp"

namespace drover::data {

Dict::Dict(std::initializer_list<Entry> entries) {
  entries_.reserve(entries.size());
  for (const auto& [key, value] : entries) set(key, value);
}

template <typename Matches>
const Dict::Entry* Dict::search(std::size_t hash, Matches matches) const {
  if (slots_.empty()) {
    for (const Entry& entry : entries_) {
      if (matches(entry.first)) return &entry;
    }
    return nullptr;
  }
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t slot = hash & mask; slots_[slot] != 0; slot = (slot + 1) & mask) {
    const Entry& entry = entries_[slots_[slot] - 1];
    if (matches(entry.first)) return &entry;
  }
  return nullptr;
}

const Value* Dict::find(std::string_view key) const {
  const Entry* entry =
      search(slots_.empty() ? 0 : std::hash<std::string_view>()(key),
             [key](const Value& other) { return other.is_string() && other.as_string() == key; });
  return entry == nullptr ? nullptr : &entry->second;
}

const Value* Dict::find_key(const Value& key) const {
  const Entry* entry =
      search(slots_.empty() ? 0 : key.hash(), [&](const Value& other) { return other == key; });
  return entry == nullptr ? nullptr : &entry->second;
}

Value Dict::get(std::string_view key) const {
  const Value* found = find(key);
  return found == nullptr ? Value() : *found;
}

void Dict::set(Value key, Value value) {
  const Entry* entry =
      search(slots_.empty() ? 0 : key.hash(), [&](const Value& other) { return other == key; });
  if (entry != nullptr) {
    Entry& old = entries_[entry - entries_.data()];
    // A key's origin tells where its value was written.
    if (key.is_string()) old.first = std::move(key);
    old.second = std::move(value);
    return;
  }
  entries_.emplace_back(std::move(key), std::move(value));
  if (entries_.size() * 2 > slots_.size()) return reindex();
  index(entries_.size() - 1);
}

void Dict::update(const Dict& other) {
  if (empty()) {
    // More entries usually follow, and the first of them would move all these.
    entries_.reserve(other.size() + other.size() / 8);
    *this = other;
    return;
  }
  for (const auto& [key, value] : other) set(key, value);
}

bool Dict::erase(const Value& key) {
  const Entry* entry = search(key.hash(), [&](const Value& other) { return other == key; });
  if (entry == nullptr) return false;
  entries_.erase(entries_.begin() + (entry - entries_.data()));
  reindex();
  return true;
}

void Dict::index(std::size_t position) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = entries_[position].first.hash() & mask;
  // No texts collide so by chance, but a host could send some that make each step take minutes.
  constexpr std::size_t most_collisions = 500;
  for (std::size_t collisions = 0; slots_[slot] != 0; slot = (slot + 1) & mask) {
    if (++collisions > most_collisions && entries_[position].first.is_string()) {
      throw Error(ErrorKind::limit, "a dict has over {} keys with one hash", most_collisions);
    }
  }
  slots_[slot] = static_cast<std::uint32_t>(position + 1);
}

void Dict::reindex() {
  constexpr std::size_t faster_without_index = 8;
  slots_.clear();
  if (entries_.size() <= faster_without_index) return;
  slots_.resize(std::bit_ceil(entries_.size() * 3));
  for (std::size_t position = 0; position < entries_.size(); ++position) index(position);
}

}  // namespace drover::data
