#include "play/explain/explanation.hpp"

namespace drover::play {
namespace {

using data::Dict;
using data::List;

void add_origin_fields(Dict& fields, const data::Origin& origin) {
  if (origin) fields.update({{"file", origin.source->file}, {"line", origin.line}});
}

void add_unless_empty(Dict& fields, const char* name, const std::string& text) {
  if (!text.empty()) fields.set(name, text);
}

Dict definition_fields(const Definition& definition) {
  Dict fields{{"level", definition.level}};
  add_unless_empty(fields, "of", definition.owner);
  add_origin_fields(fields, definition.origin);
  fields.set("written", definition.written);
  return fields;
}

Dict answer_fields(const Answer& answer) {
  List places;
  for (const Whereabouts& where : answer.where) {
    Dict place;
    add_unless_empty(place, "play", where.play);
    add_unless_empty(place, "role", where.role);
    add_unless_empty(place, "task", where.task);
    if (!place.empty()) places.emplace_back(std::move(place));
  }
  List lost;
  for (const Definition& definition : answer.lost) lost.emplace_back(definition_fields(definition));
  Dict uses;
  for (const auto& [name, won] : answer.uses) {
    uses.set(name, won ? data::Value(definition_fields(*won)) : data::Value());
  }
  Dict fields{{"in", std::move(places)}};
  if (answer.value) fields.set("value", *answer.value);
  add_unless_empty(fields, "problem", answer.problem);
  fields.update({{"won", answer.won ? data::Value(definition_fields(*answer.won)) : data::Value()},
                 {"lost", std::move(lost)},
                 {"uses", std::move(uses)}});
  return fields;
}

Dict setter_fields(const Setter& setter) {
  Dict fields{{"variable", setter.variable}, {"by", setter.how}, {"would_win", setter.would_win}};
  add_unless_empty(fields, "task", setter.task);
  add_origin_fields(fields, setter.origin);
  if (setter.definition) {
    Dict definition;
    add_origin_fields(definition, setter.definition);
    fields.set("from", std::move(definition));
  }
  return fields;
}

}  // namespace

Dict fields_of(const Explanation& explanation) {
  List answers;
  for (const Answer& answer : explanation.answers) answers.emplace_back(answer_fields(answer));
  List setters;
  for (const Setter& setter : explanation.setters) setters.emplace_back(setter_fields(setter));
  Dict fields{{"answers", std::move(answers)}, {"at_run_time", std::move(setters)}};
  add_unless_empty(fields, "nearest", explanation.nearest);
  return fields;
}

}  // namespace drover::play
