#include "playbook/task.hpp"

#include "data/python.hpp"

namespace drover::playbook {

const data::Value* TaskSpec::keyword(std::string_view keyword_name) const {
  for (const Scope* level = scope.get(); level != nullptr; level = level->outer.get()) {
    if (const data::Value* value = level->keywords.find(keyword_name)) return value;
  }
  return nullptr;
}

data::List TaskSpec::keyword_values(std::string_view keyword_name) const {
  data::List values;
  for (const Scope* level = scope.get(); level != nullptr; level = level->outer.get()) {
    if (const data::Value* value = level->keywords.find(keyword_name)) values.push_back(*value);
  }
  return values;
}

std::string TaskSpec::title() const {
  return data::is_truthy(name) ? data::to_str(name) : written_action;
}

Error TaskSpec::explain(Error error) const {
  constexpr int most_frames = 10;
  if (!error.place() && origin) error = std::move(error).at(origin.place());
  error.add_frame(fmt::format("in the {} \"{}\"", is_handler ? "handler" : "task", title()));
  int frames = 0;
  for (const Scope* level = scope.get(); level != nullptr; level = level->outer.get()) {
    if (!level->frame.empty() && ++frames <= most_frames) error.add_frame(level->frame);
  }
  if (frames > most_frames) error.add_frame(fmt::format("and {} more", frames - most_frames));
  return error;
}

}  // namespace drover::playbook
