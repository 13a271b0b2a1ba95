#include "play/actions/action.hpp"

namespace drover::play::actions {

Work async_status(Step& step) {
  modules::Call call = step.call("async_status", step.arguments);
  add_job_folder(step, call);
  return call;
}

}  // namespace drover::play::actions
