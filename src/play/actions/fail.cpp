#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"

namespace drover::play::actions {

const modules::ArgumentSpec& fail_spec() {
  static const modules::ArgumentSpec spec{
      .options = {{.name = "msg",
                   .type = modules::OptionType::raw,
                   .fallback = "Failed as requested from task"}}};
  return spec;
}

Work fail(Step& step) {
  return data::Dict{{"failed", true}, {"msg", step.checked_by(fail_spec()).value("msg")}};
}

}  // namespace drover::play::actions
