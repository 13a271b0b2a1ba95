#pragma once

#include "model/workbench.hpp"

namespace drover::model {

using BoundRule = std::function<void(Draft&)>;

/// The fixture of the rules' tests: the shop, and tables of what must be refused.
class ShopRules : public testing::Test, protected Workbench {
 protected:
  ShopRules() { build_shop(); }

  struct Refusal {
    BoundRule rule;
    ErrorKind kind;
    std::string words;
  };

  template <typename Rule, typename... Arguments>
  static BoundRule to(Rule rule, Arguments... arguments) {
    return [=](Draft& draft) { rule(draft, arguments...); };
  }

  void expect_refusals(const std::vector<Refusal>& refusals) {
    for (const Refusal& refusal : refusals) {
      SCOPED_TRACE(refusal.words);
      const Error error = test::error_of([&] { run(refusal.rule); });
      EXPECT_EQ(error.kind(), refusal.kind);
      EXPECT_THAT(error.render(), testing::HasSubstr(refusal.words));
    }
  }

  const Unit& unit(const std::string& name) const { return state.get<Unit>(name); }
  void update(const UpdateApplication& request) { run(update_application, request); }
};

}  // namespace drover::model
