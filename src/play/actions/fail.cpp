#include "play/actions/action.hpp"

namespace drover::play::actions {

Work fail(Step& step) {
  static const modules::ArgumentSpec spec{
      .options = {{.name = "msg",
                   .type = modules::OptionType::raw,
                   .fallback = "Failed as requested from task"}}};
  return data::Dict{{"failed", true}, {"msg", step.checked_by(spec).value("msg")}};
}

}  // namespace drover::play::actions
