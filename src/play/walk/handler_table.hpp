#pragma once

#include <functional>
#include <map>

#include "play/walk/walk.hpp"

namespace drover::play {

/// A play's handlers. Roles that are included as it runs add theirs.
class HandlerTable {
 public:
  /// Gives the name of a handler whose name is a template, or none if it cannot be evaluated.
  using Namer = std::function<std::optional<std::string>(const playbook::TaskSpec& handler)>;

  explicit HandlerTable(Namer namer) : namer_(std::move(namer)) {}

  void add(const playbook::HandlerGroup& group);

  /// All of them, in the order of definition. A flush keeps the block that it began with.
  const SharedBlock& in_order() const { return in_order_; }

  /// The handler of that name, and all that listen to it. Of several with one name only one
  /// counts: the first in the group that was added last.
  const std::vector<SharedTask>& notified_by(const std::string& notification);

  /// What may be notified, for a hint.
  std::vector<std::string> names() const;

 private:
  struct Entry {
    SharedTask handler;
    std::optional<std::string> name;
  };

  Namer namer_;
  std::vector<Entry> by_priority_;
  SharedBlock in_order_ = std::make_shared<const playbook::Block>();
  std::map<std::string, std::vector<SharedTask>> found_;
};

}  // namespace drover::play
