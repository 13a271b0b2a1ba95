#include "model/records.hpp"

namespace drover::model {

bool Relation::involves(const std::string& application) const {
  return sides.front().application == application || sides.back().application == application;
}

const wire::Side& Relation::side_of(const std::string& application) const {
  return sides.front().application == application ? sides.front() : sides.back();
}

const wire::Side& Relation::side_facing(const std::string& application) const {
  return sides.front().application == application ? sides.back() : sides.front();
}

std::string Relation::label() const {
  if (is_peer()) return sides.front().label();
  return sides.back().label() + " " + sides.front().label();
}

std::string Member::key_of(int relation, const std::string& unit) {
  return fmt::format("{}/{}", relation, unit);
}

}  // namespace drover::model
