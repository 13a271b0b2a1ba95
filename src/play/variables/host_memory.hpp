#pragma once

#include <array>
#include <span>

#include "data/value.hpp"

namespace drover::play {

/// What a run has learnt of one host, and what its tasks have set. It lasts from play to play.
class HostMemory {
 public:
  HostMemory(bool injects_facts, bool merges) : injects_facts_(injects_facts), merges_(merges) {}

  void add_facts(const data::Dict& facts);
  void add_included(const data::Dict& variables) { add(remembered_[0], variables); }
  void add_set(const data::Dict& variables) { add(remembered_[1], variables); }
  void clear_facts();

  /// For `register`: it replaces the old value, whatever `hash_behaviour` says.
  void set(const std::string& name, data::Value value);

  // Layers for `playbook::Sources`.
  std::span<const data::Value> facts() const { return {&facts_, 1}; }
  std::span<const data::Value> remembered() const { return remembered_; }

  bool has_gathered() const;

  /// Under the names that they came with, for the cache.
  const data::Dict& given_facts() const { return given_facts_; }

  /// Changes whenever the facts do.
  int facts_version() const { return facts_version_; }

 private:
  void add(const data::Value& layer, const data::Dict& variables) const;

  bool injects_facts_;
  bool merges_;
  int facts_version_ = 0;
  data::Dict given_facts_;
  data::Value facts_ = data::Dict{{"ansible_facts", data::Dict{}}};
  std::array<data::Value, 2> remembered_{data::Dict{}, data::Dict{}};
};

}  // namespace drover::play
