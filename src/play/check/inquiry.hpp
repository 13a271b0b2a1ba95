#pragma once

#include "play/check/report.hpp"
#include "play/survey/survey.hpp"

namespace drover::play::check {

/// What the parts of one check share.
class Inquiry {
 public:
  explicit Inquiry(Reading& reading) : reading_(reading) {}

  Reading& reading() const { return reading_; }

  /// The same message at the same place counts once, at its gravest. `advice` follows the hint.
  void report(Severity severity, Error error, std::string_view advice = "");
  void report(const playbook::Faults& faults);

  /// For a file that could not be read. A vault that no password opens is never an error.
  void report_unreadable(const Error& error, bool is_needed);

  /// From now on, an unknown plugin may be one that a role which could not be read has.
  void note_missing_roles() { lacks_roles_ = true; }

  /// For a module, filter, test or lookup that was not found, though all seems to be installed.
  void report_unknown_plugin(Severity severity, Error error);

  /// With nothing of a vault in them.
  std::vector<Finding> findings() const;

 private:
  Reading& reading_;
  std::map<std::tuple<std::string, int, int, std::string>, Finding> findings_;
  bool lacks_roles_ = false;
};

inline Severity error_if(bool is_certain) {
  return is_certain ? Severity::error : Severity::warning;
}

/// At the value's place, or else at the task's.
Error placed_in(Error error, const data::Value& value, const playbook::TaskSpec& task);

/// Where the task has this key: its module's name, or `with_items`. Else the task's own place.
Place place_of_key(const playbook::TaskSpec& task, const std::string& key);

}  // namespace drover::play::check
