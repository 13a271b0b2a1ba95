#pragma once

#include "jinja/functions.hpp"

namespace drover::jinja {

/// The `loop` variable. As in Jinja, an item is taken only when it is needed, so the loop's body
/// may change the list, or what the loop's `if` looks at.
class LoopState final : public Instance, public std::enable_shared_from_this<LoopState> {
 public:
  using Choice = std::function<bool(const Value& item)>;

  /// No more items are taken once `choice` is gone.
  LoopState(const Value& iterable, std::weak_ptr<Choice> choice, int depth);

  std::string type_name() const override { return "LoopContext"; }
  Value plain() const override;
  std::optional<Value> attribute(std::string_view name) const override;

  bool has_item(std::size_t index) const;

  /// Gives that item, which `has_item` has found.
  Value move_to(std::size_t index);
  void allow_recursion(Value function) { recursion_ = std::move(function); }

 private:
  std::size_t length() const;
  Value method(std::string_view name, Value (LoopState::*run)(const List&) const) const;
  Value cycle(const List& choices) const;
  Value changed(const List& values) const;

  Value source_;  ///< A list.
  std::weak_ptr<Choice> choice_;
  int depth_;
  std::size_t index_ = 0;
  std::optional<Value> recursion_;

  mutable std::size_t examined_ = 0;
  mutable List chosen_;
  mutable Value last_seen_;
};

}  // namespace drover::jinja
