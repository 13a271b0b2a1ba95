#include "model/rules/pausing.hpp"

#include "wire/names.hpp"

namespace drover::model {
namespace {

void resume_application(Draft& draft, const std::string& name) {
  const bool was_paused = draft->get<Application>(name).is_paused;
  draft.edit<Application>(name, [](Application& record) { record.is_paused = false; });
  const Ref<Rollout> rollout = draft->find<Rollout>(name);
  if (rollout && !was_paused) draft.put(Rollout{.application = name, .batch = rollout->batch});
}

}  // namespace

void set_paused(Draft& draft, const wire::client::Pause& request) {
  const std::string& name = request.entity;
  if (name.empty()) {
    draft.edit<Info>(only, [&](Info& info) {
      info.is_paused = request.is_paused;
      if (!request.is_paused) info.healing_is_halted = false;
    });
  } else if (wire::is_unit_name(name)) {
    draft.edit<Unit>(name, [&](Unit& unit) { unit.is_paused = request.is_paused; });
  } else if (request.is_paused) {
    draft.edit<Application>(name, [](Application& record) { record.is_paused = true; });
  } else {
    resume_application(draft, name);
  }
}

}  // namespace drover::model
