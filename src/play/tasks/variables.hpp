#pragma once

#include "play/assignment/assignment.hpp"

namespace drover::play::tasks {

/// Thrown while an item is prepared ahead of its turn, when it needs what earlier items may yet
/// change. It is no `std::exception`, so that no template can swallow it.
struct NeedsEarlierItems {};

/// What the items of a task have set so far: its `register`, and facts.
struct Carried {
  data::Dict variables;

  /// While items wait for their results, the name that those are registered under.
  std::string awaited;
};

/// A host's variables with an item's on top.
class ItemVariables final : public jinja::Variables {
 public:
  ItemVariables(const jinja::Variables& of_host, const data::Dict& of_item, const Carried& carried)
      : of_host_(of_host), of_item_(of_item), carried_(carried) {}

  std::optional<data::Value> find(std::string_view name) const override;
  std::vector<std::string> names() const override;

 private:
  const jinja::Variables& of_host_;
  const data::Dict& of_item_;
  const Carried& carried_;
};

/// Adds `ansible_host` and the like where they are not defined.
class WithConnectionVariables final : public jinja::Variables {
 public:
  WithConnectionVariables(const jinja::Variables& defined, RunContext& run,
                          const Assignment& assignment)
      : defined_(defined), run_(run), assignment_(assignment) {}

  /// From now on they describe this host.
  void delegate_to(std::string host, std::shared_ptr<const jinja::Variables> its_variables);

  std::optional<data::Value> find(std::string_view name) const override;
  std::vector<std::string> names() const override { return defined_.names(); }

 private:
  const jinja::Variables& defined_;
  RunContext& run_;
  const Assignment& assignment_;
  std::string delegate_;
  std::shared_ptr<const jinja::Variables> of_delegate_;
};

}  // namespace drover::play::tasks
