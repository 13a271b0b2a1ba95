#include "data/python.hpp"
#include "play/actions/delivery.hpp"

namespace drover::play::actions {
namespace {

Task<data::Dict> upload_body_and_call(Step& step, Parcel body, modules::Call call) {
  const std::shared_ptr<Remote> remote = step.remote();
  call.arguments.set("src", co_await remote->upload(stream_of(std::move(body)), ""));
  co_return co_await step.run_call(std::move(call));
}

}  // namespace

Work uri(Step& step) {
  if (step.check_mode) {
    return data::Dict{{"skipped", true}, {"msg", "This action (uri) does not support check mode."}};
  }
  modules::Call call = step.call("uri", step.arguments);
  const data::Value name = call.arguments.get("src");
  if (take_flag(call.arguments, "remote_src", false) || !data::is_truthy(name)) return call;
  if (!call.arguments.get("body").is_none()) {
    throw Error(ErrorKind::invalid, "parameters are mutually exclusive: body|src");
  }

  const fs::path file = find_source(step, "files", name);
  step.run.engine.look_outside(file);
  Parcel body = parcel_of_file(step, file, false);
  call.arguments.erase("src");
  // An upload goes when its call returns, which for a job is too early.
  if (body.bytes || step.async_seconds > 0) {
    call.arguments.set("_content", body.bytes ? std::move(*body.bytes) : read_file(file));
    return call;
  }
  return Exchange([&step, body = std::move(body), call = std::move(call)] {
    return upload_body_and_call(step, body, call);
  });
}

}  // namespace drover::play::actions
