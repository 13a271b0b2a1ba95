#include "play/check/handlers.hpp"

#include <algorithm>

#include "data/python.hpp"
#include "data/regex.hpp"
#include "play/walk/handler_table.hpp"

namespace drover::play::check {
namespace {

using data::Value;

/// Whether what could not be loaded may be that handler, or bring it in.
bool may_hide_handler(const playbook::Fault& fault, const std::string& name) {
  static const data::Regex brings_more("block|hosts|role|.*(import|include)_.*");
  if (!fault.left_out.is_dict()) return true;
  return std::ranges::any_of(fault.left_out.as_dict(), [&](const data::Dict::Entry& entry) {
    const std::string key = data::to_str(entry.first);
    return brings_more.full_match(key) || key == "listen" ||
           (key == "name" && data::matches_glob(name, "*" + template_as_glob(entry.second)));
  });
}

class NotificationCheck {
 public:
  NotificationCheck(Inquiry& inquiry, const Viewpoint& viewpoint, const Survey& survey,
                    const playbook::Faults& faults)
      : inquiry_(inquiry),
        viewpoint_(viewpoint),
        survey_(survey),
        faults_(faults),
        table_([](const playbook::TaskSpec&) { return std::optional<std::string>(); }) {
    for (const playbook::HandlerGroup& group : survey.handlers) {
      table_.add(group);
      for (const auto& handler : group) {
        if (jinja::has_templates(handler->name)) {
          globs_.insert("*" + template_as_glob(handler->name));
        }
      }
    }
  }

  void look_at(const SurveyedTask& task) {
    const Value* notified = task.spec->keyword("notify");
    if (notified == nullptr) return;
    for (const Value& written : playbook::as_items(*notified)) {
      for (const Viewpoint::Guess& guess : viewpoint_.guess(task, written)) {
        for (const Value& name : playbook::as_items(guess.value)) {
          if (is_answered(data::to_str(name))) continue;
          if (jinja::has_templates(written) && !viewpoint_.is_wanted(task, guess)) continue;
          report(task, written, data::to_str(name));
        }
      }
    }
  }

 private:
  bool is_answered(const std::string& name) {
    const auto fits = [&](const std::string& glob) { return data::matches_glob(name, glob); };
    return !table_.notified_by(name).empty() || std::ranges::any_of(globs_, fits);
  }

  void report(const SurveyedTask& task, const Value& written, const std::string& name) {
    Error error = Error(ErrorKind::not_found, "no handler is named '{}' or listens to it", name)
                      .with_nearest(name, table_.names());
    const std::string_view doubt = doubt_about(task, written, name);
    const std::string_view advice = error.hint().empty() ? "add the handler, or its role" : "";
    inquiry_.report(error_if(doubt.empty()), task.spec->explain(playbook::placed(error, written)),
                    doubt.empty() ? advice : doubt);
  }

  /// Why no run need fail for it, if there is a reason.
  std::string_view doubt_about(const SurveyedTask& task, const Value& written,
                               const std::string& name) const {
    const auto hides_it = [&](const playbook::Fault& fault) {
      return may_hide_handler(fault, name);
    };
    if (survey_.lacks_roles || std::ranges::any_of(faults_, hides_it) ||
        std::ranges::any_of(survey_.faults, hides_it)) {
      return "what could not be read may have it";
    }
    if (jinja::has_templates(written)) return "a run may compute another name";
    if (task.is_speculative) return "this matters only if the play includes this file";
    if (const Value* changes = task.spec->keyword("changed_when"); changes && *changes == false) {
      return "the task never reports a change, so remove the notification";
    }
    if (!inquiry_.reading().options.settings.error_on_missing_handler) {
      return "with error_on_missing_handler off, a run only warns of it";
    }
    return "";
  }

  Inquiry& inquiry_;
  const Viewpoint& viewpoint_;
  const Survey& survey_;
  const playbook::Faults& faults_;
  HandlerTable table_;
  std::set<std::string> globs_;  ///< For the handlers whose names are templates.
};

}  // namespace

void check_notifications(Inquiry& inquiry, const Viewpoint& viewpoint, const Survey& survey,
                         const playbook::Faults& faults) {
  NotificationCheck notifications(inquiry, viewpoint, survey, faults);
  for (const SurveyedTask& task : survey.tasks) notifications.look_at(task);
}

}  // namespace drover::play::check
