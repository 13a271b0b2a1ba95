#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json.hpp"

namespace drover::system {

using Words = std::vector<std::string>;

/// The text at a JSON pointer, another value as JSON, or "" if nothing is there.
std::string text_at(const Json& document, const std::string& pointer);

/// What `drover status --format json` printed.
class Status {
 public:
  explicit Status(Json document);

  std::string at(const std::string& pointer) const { return text_at(document_, pointer); }
  std::string of_unit(const std::string& unit, const std::string& field) const;

  Words applications() const;
  Words machines() const;

  /// With the subordinates.
  Words units() const;
  Words subordinates_of(const std::string& unit) const;

  /// "active: serving"
  std::string workload(const std::string& unit) const;

 private:
  Json document_;
  std::map<std::string, Json> units_;
};

}  // namespace drover::system
