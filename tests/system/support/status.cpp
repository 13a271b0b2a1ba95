#include "system/support/status.hpp"

#include "base/text.hpp"

namespace drover::system {
namespace {

JsonObject object_under(const Json& parent, const char* key) {
  const Json* child = parent.as_object().if_contains(key);
  return child == nullptr ? JsonObject() : child->as_object();
}

}  // namespace

std::string text_at(const Json& document, const std::string& pointer) {
  boost::json::error_code absent;
  const Json* value = document.find_pointer(pointer, absent);
  if (value == nullptr) return "";
  return value->is_string() ? std::string(value->get_string()) : dump_json(*value);
}

Status::Status(Json document) : document_(std::move(document)) {
  for (const auto& application : object_under(document_, "applications")) {
    for (const auto& unit : object_under(application.value(), "units")) {
      units_.emplace(unit.key(), unit.value());
      for (const auto& subordinate : object_under(unit.value(), "subordinates")) {
        units_.emplace(subordinate.key(), subordinate.value());
      }
    }
  }
}

std::string Status::of_unit(const std::string& unit, const std::string& field) const {
  return text_at(units_.at(unit), "/" + field);
}

Words Status::applications() const {
  return keys_of(object_under(document_, "applications"));
}

Words Status::machines() const {
  return keys_of(object_under(document_, "machines"));
}

Words Status::units() const {
  return keys_of(units_);
}

Words Status::subordinates_of(const std::string& unit) const {
  return keys_of(object_under(units_.at(unit), "subordinates"));
}

std::string Status::workload(const std::string& unit) const {
  return of_unit(unit, "workload-status/current") + ": " + of_unit(unit, "workload-status/message");
}

}  // namespace drover::system
