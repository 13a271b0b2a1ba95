#include "jinja/evaluation/loop_state.hpp"

#include "jinja/python/operators.hpp"

namespace drover::jinja {

LoopState::LoopState(const Value& iterable, std::weak_ptr<Choice> choice, int depth)
    : source_(iterable.is_list() ? iterable : Value(items_of(iterable))),
      choice_(std::move(choice)),
      depth_(depth) {}

Value LoopState::plain() const {
  throw Error(ErrorKind::invalid, "'loop' is not a value: use one of its attributes");
}

bool LoopState::has_item(std::size_t index) const {
  const std::shared_ptr<Choice> is_chosen = choice_.lock();
  while (is_chosen && chosen_.size() <= index && examined_ < source_.as_list().size()) {
    Value item = source_.as_list()[examined_++];
    if ((*is_chosen)(item)) chosen_.push_back(std::move(item));
  }
  return index < chosen_.size();
}

Value LoopState::move_to(std::size_t index) {
  index_ = index;
  return chosen_.at(index);
}

std::size_t LoopState::length() const {
  has_item(std::numeric_limits<std::size_t>::max());
  return chosen_.size();
}

std::optional<Value> LoopState::attribute(std::string_view name) const {
  if (name == "index") return index_ + 1;
  if (name == "index0") return index_;
  if (name == "first") return index_ == 0;
  if (name == "last") return !has_item(index_ + 1);
  if (name == "length") return length();
  if (name == "revindex") return length() - index_;
  if (name == "revindex0") return length() - index_ - 1;
  if (name == "depth") return depth_ + 1;
  if (name == "depth0") return depth_;
  if (name == "previtem") {
    return index_ > 0 ? chosen_[index_ - 1] : undefined("there is no previous item");
  }
  if (name == "nextitem") {
    return has_item(index_ + 1) ? chosen_[index_ + 1] : undefined("there is no next item");
  }
  if (name == "cycle") return method(name, &LoopState::cycle);
  if (name == "changed") return method(name, &LoopState::changed);
  return name == "__call__" ? recursion_ : std::nullopt;
}

Value LoopState::method(std::string_view name, Value (LoopState::*run)(const List&) const) const {
  return make_function(std::string(name), {[self = shared_from_this(), run](const Call& call) {
                                             return ((*self).*run)(call.positional);
                                           },
                                           Sees::lazily});
}

Value LoopState::cycle(const List& choices) const {
  if (choices.empty()) throw Error(ErrorKind::invalid, "loop.cycle() needs items to go through");
  return choices[index_ % choices.size()];
}

Value LoopState::changed(const List& values) const {
  return !python::equal(std::exchange(last_seen_, values), values);
}

}  // namespace drover::jinja
